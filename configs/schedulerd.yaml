# schedulerd's config. Every key is in docs/configuration.md.
# After an edit: schedulerd -c /etc/schedulerd/schedulerd.yaml check && systemctl reload schedulerd
#
# A value may hold ${NAME} from the environment or ${file:PATH} from a file, so that no
# secret stands here. Relative paths start at this file's folder.

state_dir: /var/lib/schedulerd

# The zone of schedules that name none, and of dates in data. It is required unless this
# machine is on UTC: a guess would run jobs hours off.
#timezone: Asia/Shanghai

# Unset, the database is SQLite in state_dir, which serves one machine.
#database: mysql://schedulerd:${file:db-password}@db.example.com:3306/ops

# The API, the console and /metrics. With no tokens, log in with admin.token in state_dir.
listen: 127.0.0.1:8080

# Unset, these are kept for ever.
#keep_history: 90d
#keep_files: 30d

#servers:
#  omc:
#    url: sftp://feed@omc.example.com:22
#    key_file: id_ed25519
#    known_hosts: known_hosts

# A schedule runs this feed with: job_key 'ingest', params '{"feed": "base_station"}'.
# `schedulerd guess FILE` drafts a source from a sample.
#feeds:
#  base_station:
#    table: base_station
#    mode: snapshot
#    key: [cell_id]
#    sources:
#      - name: hw4g
#        server: omc
#        path: /export/HW4G_{date-1d:yyyyMMdd}0000.csv
#        scope: {domain: huawei, network: 4G}
#        delimiter: "|"
#        header: false
#        columns: [cell_id, "station_name|ne_name", "", city, lac]

#imports:
#  products:
#    table: product
#    key: [sku]
#    columns: {商品编码: sku, 名称: name, 价格: price}

#exports:
#  products:
#    query: SELECT sku AS 商品编码, name AS 名称 FROM product WHERE price >= :min_price
#    params: {min_price: {default: 0}}

#notify:
#  - kind: dingtalk
#    url: ${DING_URL}
#    on: [aborted, invalid, overdue, recovered]
