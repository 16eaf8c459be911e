"""The subcommands of `dice` and `group`, and the storage access that `settings` and `validate` share."""
