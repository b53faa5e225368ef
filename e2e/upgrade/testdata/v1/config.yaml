timezone: Asia/Shanghai
servers:
  drop: {url: "file://${INBOX}"}
feeds:
  cells:
    table: cell
    mode: snapshot
    key: [code]
    max_bad_rows: 1
    sources: [{name: hw, server: drop, path: cells.csv, settle: 0s, scope: {vendor: huawei}}]
  calls:
    table: phone_call
    mode: append
    sources: [{name: switch, server: drop, path: "calls_*.csv", settle: 0s}]
imports:
  notes: {table: note, batch_size: 2, batch_pause: "${PAUSE}"}
exports:
  cells: {query: "SELECT code, name FROM cell", format: csv}
