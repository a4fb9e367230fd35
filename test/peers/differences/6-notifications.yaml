title: Webhooks and alerts
differences:
  receiver-finalizer:
    when: A Receiver or Provider is deleted
    flux: Holds it with a finalizer
    fairlead: Adds no finalizer, and removes Flux's
    gain: Deleting it, or its namespace, doesn't wait for the controller
    everywhere:
      - { path: 'Receiver/\S+ finalizers\.0', flux: finalizers\.fluxcd\.io, fairlead: absent }
  authentic-webhook:
    when: An authentic webhook has a query, or an unusual content type, or the Secret's token ends in a newline that a header can't hold
    flux: Refuses it
    fairlead: Accepts it
    gain: A token that was made with `echo` works
  receiver-api-version:
    when: An entry of a Receiver's `spec.resources` has no `apiVersion`, or one that is no longer served
    flux: Answers 500, except for seven kinds that have a default
    fairlead: Goes by the kind alone
    gain: The Receiver keeps working after an upgrade of the CRDs
  webhook-not-json:
    when: A Receiver has a filter, and a webhook's JSON is invalid
    flux: Answers 500
    fairlead: Answers 400, with the cause
    gain: The sender doesn't retry what can't succeed
  webhook-failure:
    when: A webhook names a missing object, or a filter fails
    flux: Logs the cause, and stops at the first object whose filter fails
    fairlead: Puts the cause in a Warning event on the Receiver, and goes on to the other objects
    gain: A team can see the cause without the controller's log
    everywhere:
      - {
          path: 'events Receiver/\S+ error (ResourceNotFound|CELEvaluationFailed)',
          flux: absent,
          fairlead: stored,
        }
  chat-markup:
    when: An event's message, or an annotation of its object, contains a chat's markup or a mention
    flux: Lets the chat render it
    fairlead: Escapes it. What the Alert itself sets is still rendered
    gain: The author of a commit can't ping a channel or disguise a link
    everywhere:
      - { path: 'POST \S+ \d+\.body\.attachments\.0\.mrkdwn_in\.0', flux: text, fairlead: absent }
  receiver-empty-token:
    when: A Receiver's token is empty
    flux: Is Ready at a path that anyone can work out, and accepts unsigned webhooks
    fairlead: Fails with `TokenNotFound`
    gain: A Secret that wasn't filled in doesn't open the Receiver to everyone
  receiver-token-event:
    when: A Receiver's Secret or token is missing
    flux: Emits a Warning event with the reason `Failed`
    fairlead: Gives the event the reason of `Ready`, which is `TokenNotFound`
    gain: The list of events names the cause
  receiver-bad-entry:
    when: An entry of a Receiver has the name `*` and no `matchLabels`, or is in a namespace that the tenancy rules deny it
    flux: Reports the Receiver as Ready, and answers each webhook with 500
    fairlead: Reports it as not Ready, with the fix. As in Flux, the other entries are still triggered
    gain: The mistake shows before a webhook is lost
  receiver-path:
    when: A webhook arrives
    flux: Looks its path up in the Receivers' `status.webhookPath`
    fairlead: Computes each Receiver's path from its token
    gain: Editing a status can't claim another team's webhooks
    unverified: Flux takes whichever of the two Receivers its cache lists first
  oidc-path:
    when: A Receiver's token, name and namespace join to the path of a `generic-oidc` Receiver
    flux: Gives the webhooks to either of them
    fairlead: Fails it with `WebhookPathTaken`. Of two `generic-oidc` Receivers, the older keeps the path
    gain: A team can't read another's webhooks by choosing a name
    unverified: Flux takes whichever of the two Receivers its cache lists first
  early-warnings:
    when: An Alert or its Provider can't work as it is configured
    flux: Drops each event, with a `NotificationDispatchFailed` event at most
    fairlead: Warns at once, with a reason that names the cause, shows the object as failing, and keeps events for 30 minutes until the Provider works
    gain: The mistake shows before an event is lost
  provider-credentials:
    when: A Provider's bearer token ends in a newline, or its Secret has only one of `username` and `password`
    flux: Fails to send the token, or ignores all credentials in the Secret
    fairlead: Trims the token, and uses each key that is there. The key of `generic-hmac` is used as it is
    gain: The notification arrives
  repeated-failure:
    when: A failure persists
    flux: Emits an event at each retry, and sends it again once `--rate-limit-interval` has passed
    fairlead: Emits one event. Only Alertmanager, which takes silence for recovery, gets Flux's repeats
    gain: A channel gets one message for one failure
    unverified: A repeat comes only after five minutes
  state-not-deduplicated:
    when: An object fails, recovers and fails again within `--rate-limit-interval`
    flux: Drops the second failure as a duplicate
    fairlead: Sends it to commit statuses, comments on pull requests, PagerDuty and incident.io
    gain: They don't show success for an object that is failing
  incident-resolved:
    when: A Kustomization recovers after its failure has opened an incident in PagerDuty
    flux: Leaves the incident open
    fairlead: Resolves it
    gain: Nobody is paged for what is already fixed
  long-chat-message:
    when: A message is longer than Discord, Teams, Google Chat, Lark, Webex, Telegram or Zoom takes
    flux: Sends it whole
    fairlead: Cuts out its middle. No Provider gets more than 16,000 characters of a message
    gain: The chat doesn't refuse it
    unverified: The limits are those of the real services
  cel-types:
    when: A CEL expression's type isn't known before it runs, as with the filter `req.deploy`
    flux: Rejects the expression
    fairlead: Checks the types of values when the expression runs
    gain: Such an expression needs no `== true`
  state-retried:
    when: A forge or an incident service is down, limits the rate, or answers 409
    flux: Gives up after the Provider's `timeout`
    fairlead: Sends the status, comment or incident later, unless a newer one has been sent
    gain: A commit doesn't keep a wrong status
    test: test/controllers/notification/failing-alerts.heavy.test.ts
  namespace-pattern:
    when: The `namespace` of an Alert's event source is a pattern, such as `team-*`
    flux: Sends nothing
    fairlead: Sends the events of each matching namespace that the tenancy rules allow
    gain: One Alert covers all teams
    test: test/controllers/notification/failing-alerts.heavy.test.ts
  gcr-secret:
    when: The Secret of a `gcr` Receiver lacks `email` or `audience`
    flux: Reports the Receiver as Ready, and refuses each webhook
    fairlead: Fails with `TokenNotFound`, and names the key
    gain: The mistake shows before a webhook is lost
    test: test/controllers/notification/clouds.heavy.test.ts
