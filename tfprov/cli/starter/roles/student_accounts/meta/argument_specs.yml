argument_specs:
  main:
    short_description: An account and a key for each student. No home folder is ever deleted.
    options:
      students:
        type: list
        elements: dict
        options:
          name: {type: str, required: true, description: The login.}
          key: {type: str, required: true, description: 'Public SSH keys, one a line.'}
          state: {type: str, choices: [present, absent], description: Whether they are in the lab.}
          requirements: {type: str, description: Their requirements file.}
          framework: {type: str, choices: [pytorch, jax, tensorflow], description: What they use.}
          version: {type: raw, description: Its release.}
