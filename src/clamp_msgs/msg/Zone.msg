# A named rectangle on the table.

string name
float64[2] x  # From the lower end to the higher
float64[2] y
