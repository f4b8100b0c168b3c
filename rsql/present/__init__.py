"""Tables, plots and files, as the user gets them."""
