string[] names
