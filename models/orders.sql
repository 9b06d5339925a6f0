select
    order_id,
    << pseudonymize('customer_email') >> as customer_key,
    << month_of('ordered_at') >> as month,
    amount,
    << mask('card_number', suffix=4) >> as card
from << source('landing', 'orders') >>
