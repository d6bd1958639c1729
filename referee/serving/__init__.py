"""What the ladder and the table in the browser both need of a web server."""
