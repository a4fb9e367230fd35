title: All kinds
differences:
  fix-suggested:
    when: An object isn't Ready, and the fix is known
    flux: Gives the cause
    fairlead: Ends the message with the fix, and sets the condition `FixSuggested` to the fix alone. If the fix is a Grant, `GrantSuggested` holds it
    gain: The status says what to do
    everywhere:
      - { path: '\S+ status\.conditions\.(Fix|Grant)Suggested\..*', flux: absent, fairlead: ".*" }
  own-token-stays-in-the-cloud:
    when: Under Flux's lockdown flags, a team's object would have the controller's cloud token sent where the team can read it
    flux: Sends it
    fairlead: Fails with `AccessDenied`; see [Clouds](clouds.md#who-may-use-fairleads-identity)
    gain: A team can't take the controller's identity
    unverified: The scenarios sign in to no cloud
  google-file-that-reads-files:
    when: A Secret outside the controller's and the admin namespaces holds a Google federation file
    flux: Reads the file or URL that it names, and sends the content to its server
    fairlead: Fails with `AccessDenied`
    gain: Whoever may write a Secret can't get the controller's cluster token
    unverified: The scenarios sign in to no cloud
