select
    ticket_id,
    << pseudonymize('customer_email') >> as customer_key,
    << month_of('opened_at') >> as month,
    << time_between('opened_at', 'closed_at', unit='hour') >> as hours_open,
    priority,
    browser_family(user_agent) as browser,
    << scrub('notes') >>
from << source('landing', 'tickets') >>
