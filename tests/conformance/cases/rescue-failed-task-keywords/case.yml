about: "ansible_failed_task holds inherited keywords too, and null for those not set."
says: [no driver]
