# Every stored model also gets no_raw_values, no_pii_patterns, k_anonymity and row_count without asking.
models:
  - name: customers
    description: One row a customer.
    columns:
      - name: customer_key
        data_tests: [not_null, unique]

  - name: orders
    description: One row an order.
    columns:
      - name: customer_key
        data_tests:
          - relationships: {to: ref('customers'), field: customer_key}

  - name: tickets
    description: Support tickets, with their notes scrubbed.
    columns:
      - name: priority
        data_tests:
          - accepted_values: {values: [low, normal, high, urgent]}

  - name: customer_activity
    description: Orders and tickets by customer.
