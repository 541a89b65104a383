"""A deterministic model of the ACL runtime: no threads, no device, a virtual clock."""
