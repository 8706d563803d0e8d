"""SSH through Fabric and Paramiko, and through the `ssh` program for what they cannot do."""
