"""From depth to the table, shapes, relations, fixtures and obstacles."""
