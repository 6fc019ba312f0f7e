name: orders-backfill
description: Three years of daily order files, as typed Parquet.
connection: production

# Another region: sluice run backfill.yaml --set region=us
settings:
  region: eu

# One step for each day. Run it again after any interruption, and it goes on.
source: "az://sales/{{settings.region}}/{{date 'YYYY/MM/DD'}}/"
backfill: 2021-01-01..2023-12-31
include: ["*.csv", "*.csv.gz"]

types:
  qty: int
  price: decimal(12,2)
add:
  source_file: "{{file.path}}"

to: "orders/{{settings.region}}/"
format: parquet
partition-by: city
memory: 2GiB
