name: partner-orders
description: Decrypt a partner's purchase orders, post them to the ERP, and then file them away.
connection: production

source: az://edi/inbound/
# As Celigo had it. The condition "name ilike 'po%'" would do as well.
filter: [startswith, [extract, filename], PO]

# The key's passphrase, if it has one, is in SLUICE_PGP_PASSPHRASE.
pgp-key: keys/ours.asc
pgp-verify: keys/partner.asc
definition: 850

to: {env: ERP_ORDERS_URL}
header:
  Authorization: {env: ERP_AUTHORIZATION}
state: state/partner-orders

# A file goes only once the ERP has taken all of it, and its backup is safe.
backup-container: edi-archive
delete-source: true
settle: 2m
