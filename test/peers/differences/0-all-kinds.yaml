title: All kinds
differences:
  fix-suggested:
    when: An object isn't Ready, and the fix is known
    flux: Gives the cause
    fairlead: Ends the message with the fix, and sets the condition `FixSuggested` to the fix alone. If the fix is a Grant, `GrantSuggested` holds it
    gain: The status says what to do
    everywhere:
      - { path: '\S+ status\.conditions\.(Fix|Grant)Suggested\..*', flux: absent, fairlead: ".*" }
