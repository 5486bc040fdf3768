sequences:
  orders:
    name: Orders
    description: Counts from 1 each day.
    category: Sales
    format: "ORD-{yyyyMMdd}-{seq:6}"
  invoices:
    name: Invoices
    description: Counts from 1 each year.
    category: Finance
    format: "INV-{yyyy}-{seq:5}"
    max: 99999
  contracts:
    name: Contracts
    description: Each company, named in the scope, has a counter of its own.
    category: Sales
    format: "C{yy}-{seq:4}"
    scoped: true
  receipts:
    name: Receipts
    description: Each store, named in a variable, has a counter of its own.
    category: Retail
    format: "{$store}-{yyyyMM}-{seq:4}"
    per: [store]
  vouchers:
    name: Vouchers
    description: Looks random, and never repeats.
    category: Retail
    format: "V-{random:8:alnum}"
