"""The joint model of Elkaref and Hassan (2021): a tweet's class, its events and their codes."""
