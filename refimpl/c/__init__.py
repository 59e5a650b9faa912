"""A fitted model as one C99 file. Each kind of model writes its own part, in its `c_form`."""
