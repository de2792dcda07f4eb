"""Says why: there is no plan, or a part of a domain can never be of use."""
