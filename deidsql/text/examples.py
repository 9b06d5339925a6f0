"""General knowledge of words. The pipeline's vectors carry the examples of a sense over to every word that it knows."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from deidsql.text.plain import fold


def word_set(words: str) -> frozenset[str]:
    """Words apart by spaces; an underscore stands for a space within one."""
    return frozenset(word.replace("_", " ") for word in words.split())


THINGS = {
    "brand": """samsung sony nike adidas ikea lego bosch siemens philips panasonic toshiba lenovo asus logitech nikon
        toyota honda nissan subaru audi volvo pepsi nestle starbucks walmart costco verizon comcast fedex garmin
        keurig kitchenaid whirlpool maytag dewalt makita gucci colgate gillette mastercard citibank geico aetna""",
    "product": """iphone ipad macbook xbox playstation nintendo kindle android linux ubuntu firefox photoshop netflix
        spotify youtube facebook instagram twitter paypal skype gmail dropbox bluetooth roku thinkpad chromebook
        javascript mysql postgres hadoop nginx django salesforce powerpoint camry corolla prius minecraft pokemon""",
    "drug": """tylenol advil zyrtec claritin lipitor prozac zoloft xanax nexium lasix coumadin plavix humira lantus
        synthroid adderall vicodin lyrica metformin lisinopril warfarin amoxicillin prednisone gabapentin albuterol""",
    "illness": """alzheimer parkinson crohn hodgkin asperger tourette raynaud lyme ebola salmonella chlamydia
        staphylococcus lymphoma tachycardia neuropathy fibromyalgia dyspnea edema doppler angiography colonoscopy""",
    "goods": """chair table sofa shelf cabinet desk mattress lamp rug curtain blender kettle toaster oven fridge vacuum
        washer jacket jeans shirt dress shoes boots handbag backpack sunglasses perfume bottle mug headphones speaker
        charger printer router laptop camera drill mower bicycle stroller sedan tent""",
    "people": """american british french german chinese japanese indian russian spanish italian mexican turkish polish
        swedish arabic hindi hispanic latino asian african european christian muslim jewish catholic buddhist""",
}
# The stock vectors were learned from text older than these.
_NEWER = {
    "product": """tiktok venmo zelle klarna afterpay revolut monzo cashapp lyft doordash instacart grubhub deliveroo
        peloton airpods airtag fitbit oculus chatgpt openai copilot gemini figma canva trello docker kubernetes kubectl
        grafana terraform ansible databricks pytorch tensorflow okta datadog twilio coinbase ethereum temu shein wechat
        fortnite roblox xiaomi oneplus ryzen""",
    "drug": """ozempic wegovy mounjaro trulicity rybelsus jardiance farxiga invokana eliquis xarelto entresto brilinta
        keytruda opdivo dupixent skyrizi rinvoq cosentyx stelara otezla biktarvy paxlovid trelegy tresiba repatha""",
    "illness": "covid omicron mpox zika",
}
NEWER_THINGS = {word: sense for sense, words in _NEWER.items() for word in words.split()}
# The stems of international nonproprietary names.
DRUG_ENDINGS = tuple(
    word_set("""
        mab nib flozin gliptin tide xaban gatran grelor statin sartan pril olol dipine azole cillin mycin oxacin cycline
        vir parib ciclib lisib gepant triptan setron azepam oxetine lukast afil platin taxel caine barbital
    """)
)
# What a field holds when it holds no value.
STATUSES = word_set("""
    incorrect invalid wrong correct valid empty blank null none nil nan true false yes no weak strong long short reset
    set lost fine ok okay good bad right same different unknown secure safe case-sensitive mandatory optional required
    below attached here gone n/a na tbd pending redacted withheld hidden missing not_provided not_available not_set
""")
TOWNS = word_set("""
    boston chicago seattle denver atlanta dallas tucson omaha fresno tulsa akron spokane boise peoria scranton yonkers
    pasadena sarasota brooklyn hoboken toronto calgary winnipeg leeds bristol swindon croydon dundee cardiff paris
    marseille munich leipzig zurich vienna madrid seville lisbon naples turin warsaw krakow prague oslo uppsala tampere
    istanbul izmir moscow kharkiv cairo lagos nairobi durban mumbai pune karachi dhaka osaka shenzhen busan manila
    jakarta brisbane auckland bogota recife guadalajara
""")
TITLES = word_set("""
    mr mrs ms miss mx dr drs doctor prof professor sir dame lady lord madam rev reverend fr father sister rabbi imam
    pastor judge justice officer sgt sergeant capt captain lt lieutenant col colonel det detective constable inspector
    nurse senator president mayor governor coach uncle aunt auntie grandma grandpa herr frau mme mlle monsieur madame
    sra señor señora messrs attorney baron baroness sheikh
""")
GREETINGS = word_set("dear hi hello hey thanks thx regards sincerely cheers best faithfully truly welcome bye")
PARTICLES = word_set("""
    van von vom der den dem de del della di da das dos do du la le el al bin binti ibn bint ben ter ten op af y e zu
    los las
""")
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
CALENDAR = frozenset(MONTHS + WEEKDAYS) | word_set("""
    feb apr aug sep sept oct nov dec mon tue tues wed thu thur thurs fri christmas xmas easter thanksgiving halloween
    ramadan diwali hanukkah passover mondays tuesdays wednesdays thursdays fridays saturdays sundays
""")
# What Faker's lists of countries and states spell otherwise, or leave out.
_MORE_REGIONS = word_set("""
    us u.s u.s. usa u.s.a u.s.a. america uk u.k u.k. britain great_britain england scotland wales northern_ireland
    united_states russia soviet_union ussr korea south_korea north_korea syria laos libya czechia slovakia holland uae
    ivory_coast palestine kosovo burma eu europe africa asia oceania north_america south_america latin_america
    middle_east caribbean scandinavia earth atlantic pacific arctic mediterranean midwest emea apac
""")


@cache
def given_names() -> frozenset[str]:
    return faker_lists("person", ("first_names", "first_romanized_names"))


@cache
def surnames() -> frozenset[str]:
    return faker_lists("person", ("last_names", "last_romanized_names"))


@cache
def english_names() -> frozenset[str]:
    """The commonest names of English speakers. Almost any short word is a name in some other language."""
    return faker_lists("person", ("first_names", "last_names"), ("en_US", "en_GB"))


@cache
def regions() -> frozenset[str]:
    """Places of a state's size or more, which identify no one. New York and Washington are cities too."""
    listed = faker_lists("address", ("countries", "states", "provinces"), ("en_US", "en_CA", "en_AU", "en_IN"))
    return frozenset(name for name in listed if len(name) > 3) - {"new york", "washington"} | _MORE_REGIONS


@cache
def everyday_words(language: str) -> frozenset[str]:
    return faker_lists("lorem", ("word_list",), (f"{language}_",))


def faker_lists(topic: str, prefixes: tuple[str, ...], locales: tuple[str, ...] = ("",)) -> frozenset[str]:
    package = import_module(f"faker.providers.{topic}")
    words: set[str] = set()
    for locale in iter_modules(package.__path__):
        if locale.name.startswith(locales):
            provider = import_module(f"{package.__name__}.{locale.name}").Provider
            for name in dir(provider):
                if name.startswith(prefixes) and isinstance(listed := getattr(provider, name), tuple | list | dict):
                    words.update(word for word in listed if isinstance(word, str))
    return frozenset(map(fold, words))
