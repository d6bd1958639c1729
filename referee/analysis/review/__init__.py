"""`referee review`: a coach values every choice of a record, from what each seat knew."""
