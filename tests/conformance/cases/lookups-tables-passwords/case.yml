about: The ini, csvfile, password, inventory_hostnames and unvault lookups, and the vault filters.
