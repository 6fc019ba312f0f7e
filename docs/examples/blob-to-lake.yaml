name: landing-to-lake
description: Move what has come to rest in a Blob account into a Data Lake account.
command: move

connection:
  connection-string: {env: LANDING_CONNECTION_STRING}
to-connection: production

source: az://landing/
recursive: true
exclude: [tmp/, "*.partial"]
settle: 10m

to: az://raw/landing/
bandwidth-limit: 200MB
