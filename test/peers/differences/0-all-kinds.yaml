title: All kinds
differences:
  fix-suggested:
    when: An object isn't Ready, and the fix is known
    flux: Gives the cause
    fairlead: Ends the message with the fix, and sets the condition `FixSuggested` to the fix alone
    gain: The status says what to do
    everywhere:
      - { path: '\S+ status\.conditions\.FixSuggested\..*', flux: absent, fairlead: ".*" }
