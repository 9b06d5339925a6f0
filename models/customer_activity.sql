-- One email gives one pseudonym in every table, so the protected tables still join.
with spending as (
    select customer_key, count(*) as orders, sum(amount) as spent
    from << ref('orders') >>
    group by customer_key
),

support as (
    select customer_key, count(*) as tickets
    from << ref('tickets') >>
    group by customer_key
)

select
    c.customer_key,
    c.age_band,
    c.region,
    c.plan,
    coalesce(spending.orders, 0) as orders,
    coalesce(spending.spent, 0) as spent,
    coalesce(support.tickets, 0) as tickets
from << ref('customers') >> as c
left join spending on spending.customer_key = c.customer_key
left join support on support.customer_key = c.customer_key
