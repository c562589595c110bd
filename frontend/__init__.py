"""The pages. They only read: their forms call the REST API."""
