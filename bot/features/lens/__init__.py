"""The framing map as people meet it: in chat, as a job, and as a page."""
