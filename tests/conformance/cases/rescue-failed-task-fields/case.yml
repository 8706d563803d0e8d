about: "ansible_failed_task holds the task's arguments and keywords, and a failed result has `exception`."
says: [no driver]
