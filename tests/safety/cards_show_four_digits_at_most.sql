-- A test fails if it returns a row, and then the models that it reads are not published.
select order_id
from << ref('orders') >>
where length(regexp_replace(card, '[^0-9]', '')) > 4
