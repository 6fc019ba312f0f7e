# Not a job, but connections that jobs name. Keep it as ~/.config/sluice/profiles.yaml.

production:
  account: acme
  tenant-id: {env: ACME_TENANT_ID}
  client-id: {env: ACME_CLIENT_ID}
  client-secret: {env: ACME_CLIENT_SECRET}

laptop:
  account: acme
  auth: cli
