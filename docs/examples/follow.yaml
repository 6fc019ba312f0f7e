name: events
description: Load the events since 2024, and then each new or updated file, until SIGTERM.
connection: production

source: az://events/
recursive: true
modified-since: 2024-01-01

follow: true
poll-interval: 10s
outage-wait: 30s

where: type != 'heartbeat'
to: events/
format: pages
# An updated file is read again, so upsert on this key.
trace-key: "{{record.id}}"
