# `tfprov resolve tensorflow=2.21` shows what this implies.
tensorflow_version: "2.21"
# Everyone can use it, and only root can change it. A folder that the hosts share works too.
venv_path: /opt/tensorflow

# Each student gets an account, a key, and an environment in ~/venvs/lab.
students:
#  - name: student1
#    key: ssh-ed25519 AAAA... student1@laptop
#    requirements: students/example.txt   # in files/; the exact versions go to locks/student1.txt
#    framework: pytorch                   # or jax or tensorflow; leave it out for none
#    state: present                       # `absent` locks the account and removes the environment
