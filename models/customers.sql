select
    << pseudonymize('email') >> as customer_key,
    << age_band('birth_date') >> as age_band,
    << postal_prefix('postal_code') >> as region,
    << month_of('signed_up_on') >> as cohort,
    plan
from << ref('stg_customers') >>
