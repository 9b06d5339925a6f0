-- An ephemeral model is never stored, so it alone may hold raw values.
<< config(materialized='ephemeral') >>

select
    email,
    birth_date,
    trim(postal_code) as postal_code,
    lower(plan) as plan,
    signed_up_on
from << source('landing', 'customers') >>
