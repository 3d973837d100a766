"""Everyday subjects in which people change one thing for another, with their words and well-known values. English data.

A name in lower case is one however it is typed. One with a capital is also an ordinary word, and needs its capital.
"""

from typing import NamedTuple


class Subject(NamedTuple):
    nouns: str
    """What says that a statement is about it."""
    hints: str = ""
    """Other words that come up when it changes."""
    names: str = ""
    """Those of two words are joined by an underscore."""
    words: str = ""
    """Values that are no names."""
    several: bool = False
    """Whether people often have more than one, so that only a change puts one out."""

    @property
    def name(self) -> str:
        return self.nouns.split()[0]


_SOFTWARE = (
    Subject("editor ide", "code coding write config dotfiles keybindings",
            "vim neovim nvim emacs vscode vs_code intellij pycharm webstorm jetbrains xcode Helix Zed Sublime "
            "Cursor Atom Eclipse Nano Windsurf Rider"),
    Subject("browser", "browse tab bookmark extension", "firefox Chrome chromium Safari Edge Brave Opera vivaldi Arc"),
    Subject("os distro", "operating system desktop laptop machine boot wipe install",
            "ubuntu debian linux nixos manjaro macos centos rhel freebsd opensuse android ios Fedora Windows Arch "
            "Mint Alpine Rocky"),
    Subject("shell", "prompt dotfiles", "zsh powershell nushell Bash Fish", words="bash fish"),
    Subject("terminal", "emulator", "iterm iterm2 ghostty alacritty wezterm konsole Kitty Warp"),
    Subject("database db datastore", "data table query schema store",
            "postgres postgresql mysql mariadb sqlite mongodb mongo dynamodb cockroachdb couchdb firestore "
            "supabase planetscale Oracle Cassandra Aurora Spanner", several=True),
    Subject("warehouse", "data analytics", "bigquery redshift databricks clickhouse duckdb Snowflake"),
    Subject("cache caching", "session", "redis memcached valkey hazelcast Dragonfly Varnish"),
    Subject("queue broker", "job message event bus worker",
            "kafka rabbitmq sqs nats activemq redpanda sidekiq bullmq kinesis Pulsar Celery"),
    Subject("search", "index", "elasticsearch opensearch solr algolia meilisearch typesense"),
    Subject("cloud hosting host deploy", "server infra workload site app serve run platform vps",
            "aws gcp google_cloud heroku netlify vercel digitalocean linode hetzner ovh cloudflare github_pages "
            "fly.io Azure Render Fly Railway"),
    Subject("cdn dns", "edge asset serve domain", "cloudflare fastly akamai cloudfront route_53 Bunny"),
    Subject("storage upload bucket", "file image object store",
            "s3 gcs backblaze minio r2 cloudinary dropbox onedrive icloud google_drive nextcloud Wasabi", several=True),
    Subject("ci pipeline", "build runner workflow job",
            "jenkins circleci buildkite teamcity github_actions gitlab_ci gitlab Travis Drone Bamboo Woodpecker"),
    Subject("repository repo", "code source git host", "github gitlab bitbucket gitea codeberg forgejo"),
    Subject("infrastructure infra iac", "provision stack define config",
            "terraform pulumi cloudformation opentofu ansible cdk Chef Puppet Bicep"),
    Subject("container orchestration", "cluster image run",
            "docker podman kubernetes k8s ecs k3s eks gke aks Nomad Swarm", several=True),
    Subject("proxy ingress", "reverse server balancer", "nginx traefik haproxy Caddy Apache Envoy"),
    Subject("monitoring monitor metrics observability log logging", "alert dashboard trace agent",
            "datadog grafana nagios zabbix splunk new_relic dynatrace cloudwatch graylog bugsnag rollbar Sentry "
            "Prometheus Loki Honeycomb", several=True),
    Subject("paging on-call pager", "page alert incident", "pagerduty opsgenie victorops incident.io"),
    Subject("auth login sso", "identity sign-in user", "okta auth0 keycloak cognito entra authentik Clerk Firebase"),
    Subject("payment billing", "card processor charge checkout",
            "paypal adyen braintree gocardless sumup worldpay Stripe Square Paddle Mollie", several=True),
    Subject("frontend ui", "framework component dashboard app rewrite web",
            "vue svelte sveltekit jquery next.js nextjs nuxt htmx solidjs React Angular Ember Remix Astro"),
    Subject("backend api", "framework server app service",
            "django fastapi laravel symfony nestjs fastify Flask Rails Express Spring Phoenix"),
    Subject("codebase", "language code write rewrite service backend program",
            "javascript typescript kotlin golang php scala haskell clojure perl c# c++ Python Java Go Rust Ruby "
            "Elixir Swift Zig", several=True),
    Subject("bundler", "build bundle frontend",
            "webpack vite esbuild rollup turbopack rspack gradle bazel Parcel Maven"),
    Subject("dependency dependencies", "package manager install lockfile",
            "npm pnpm pip pipenv conda uv pdm Yarn Bun Poetry"),
    Subject("test testing", "suite runner framework e2e",
            "vitest pytest unittest junit Jest Mocha Jasmine Cypress Playwright Selenium Puppeteer", several=True),
    Subject("linter lint formatter", "format style", "eslint flake8 pylint ruff oxlint Biome Prettier Black"),
    Subject("orm", "query model", "prisma sequelize typeorm sqlalchemy knex Drizzle Hibernate"),
    Subject("indentation indent", "code style", words="tabs spaces"),
    Subject("theme mode", "screen", words="dark light"),
    Subject("methodology", "process sprint team", "kanban Scrum Waterfall"),
)  # fmt: skip

_OFFICE = (
    Subject("chat messaging messenger", "team message workspace channel reach talk",
            "whatsapp mattermost zulip imessage wechat Slack Teams Discord Telegram Signal"),
    Subject("video", "call meeting conference", "webex skype jitsi facetime google_meet Zoom Teams Meet"),
    Subject("ticket tracker task todo", "issue board sprint backlog track project list",
            "jira trello asana clickup todoist ticktick youtrack basecamp omnifocus Linear Shortcut Things Notion"),
    Subject("note documentation", "vault write knowledge page",
            "evernote onenote logseq joplin apple_notes google_docs scrivener Obsidian Notion Confluence Roam "
            "Bear"),
    Subject("email", "inbox address", "gmail fastmail protonmail hotmail thunderbird Outlook Proton Yahoo"),
    Subject("newsletter", "email subscriber mailing list send",
            "mailchimp substack sendgrid mailgun klaviyo convertkit beehiiv ses Postmark Resend Ghost"),
    Subject("website site blog", "build", "wordpress squarespace wix shopify woocommerce webflow etsy Hugo"),
    Subject("password", "manager vault", "lastpass 1password bitwarden dashlane keepass"),
    Subject("design mockup", "prototype file", "figma penpot canva photoshop Sketch Illustrator Affinity",
            several=True),
    Subject("crm helpdesk", "sales support customer lead",
            "salesforce hubspot pipedrive zoho zendesk freshdesk Intercom"),
    Subject("accounting bookkeeping books invoicing", "invoice accountant",
            "quickbooks xero freshbooks freeagent netsuite Sage Wave"),
    Subject("payroll", "hr", "adp deel bamboohr Gusto Rippling Workday"),
    Subject("analytics", "track event", "mixpanel posthog matomo google_analytics Amplitude Plausible Fathom"),
    Subject("courier shipping ship", "parcel order delivery", "dpd dhl fedex evri usps royal_mail Ups Hermes"),
    Subject("office", "building premises desk floor lease company headquarters"),
    Subject("tier", "plan account subscription upgrade", "Basic Premium Pro Plus Free Starter Enterprise Standard",
            several=True),
    Subject("team", "squad reorg group department"),
    Subject("shift", "work rota", words="nights days mornings evenings earlies lates"),
    Subject("salary earn", "raise pay rise wage promotion"),
    Subject("timezone", "time zone", "utc gmt cet cest bst pst pdt edt cst mst jst aest Est Ist Pacific Eastern"),
)  # fmt: skip

_THINGS = (
    Subject("phone smartphone handset", "screen mobile upgrade crack",
            "iphone samsung oneplus xiaomi oppo huawei motorola moto fairphone nokia android Pixel Galaxy"),
    Subject("laptop computer", "machine type",
            "macbook thinkpad chromebook lenovo asus acer xps zenbook imac Dell Mac Hp Surface Framework"),
    Subject("e-reader ereader", "read book", "kobo boox Kindle Nook"),
    Subject("smartwatch", "watch wrist tracker run", "garmin fitbit apple_watch coros suunto oura Whoop Polar"),
    Subject("camera shoot", "lens kit body photo", "nikon fujifilm fuji leica lumix pentax Canon Sony Olympus"),
    Subject("console", "game", "xbox playstation ps4 ps5 nintendo", several=True),
    Subject("router", "wifi mesh network", "netgear eero ubiquiti unifi linksys tp-link"),
    Subject("headphones earbuds", "pair", "airpods bose sennheiser jabra Sony Beats"),
    Subject("layout", "keyboard type", "qwerty colemak dvorak azerty"),
    Subject("car drive van vehicle", "dealer trade part-exchange lease wheels",
            "toyota honda nissan mazda subaru hyundai kia skoda volvo audi bmw mercedes volkswagen vw peugeot "
            "renault citroen vauxhall opel tesla lexus porsche chevy chevrolet dacia polestar rivian suzuki "
            "corolla camry prius yaris rav4 cr-v qashqai octavia fabia passat clio corsa astra sportage ioniq "
            "miata f-150 berlingo Ford Fiat Jeep Civic Accord Golf Polo Fiesta Focus Leaf Outback Forester Mini "
            "Mustang Jazz Transit"),
    Subject("bike motorbike motorcycle ride", "cycle frame scooter",
            "brompton cannondale bianchi ribble ducati kawasaki harley vespa Trek Giant Specialized Canyon "
            "Triumph Yamaha", several=True),
    Subject("glasses", "wear frames eyes optician", words="glasses contacts lenses"),
    Subject("hair", "dye salon colour", words="blonde blond brunette brown red black ginger grey gray pink auburn"),
)  # fmt: skip

_LIVING = (
    Subject("bank", "account salary money current checking",
            "barclays hsbc natwest lloyds santander monzo revolut n26 ing bbva nordea citi citibank wells_fargo "
            "capital_one schwab Chase Starling Nationwide Halifax Ally Chime"),
    Subject("mortgage remortgage", "lender rate refinance"),
    Subject("rent", "landlord lease tenancy"),
    Subject("carrier sim", "mobile phone network number port contract plan",
            "vodafone verizon t-mobile giffgaff o2 ee telstra optus lebara Three Orange Mint Rogers"),
    Subject("internet", "fibre fiber wifi provider line engineer",
            "comcast xfinity bt talktalk plusnet hyperoptic starlink fios Virgin Sky Spectrum Cox"),
    Subject("electricity energy", "gas power supplier tariff bill",
            "edf ovo ecotricity eon e.on british_gas Octopus Bulb"),
    Subject("insurance", "policy premium renewal cover enrollment health",
            "aetna cigna bupa axa aviva geico allianz allstate state_farm blue_cross Kaiser Progressive Admiral",
            several=True),
    Subject("supermarket grocery groceries shop", "food delivery",
            "tesco sainsbury sainsburys asda aldi lidl waitrose morrisons ocado costco walmart kroger safeway "
            "carrefour trader_joe whole_foods instacart"),
    Subject("gym", "membership join workout train lift",
            "puregym nuffield planet_fitness anytime_fitness virgin_active david_lloyd bannatyne ymca Equinox "
            "Crunch"),
    Subject("music", "stream playlist listen song", "spotify deezer qobuz apple_music youtube_music Tidal Pandora"),
    Subject("streaming", "watch show subscription tv", "netflix hulu hbo disney+ disney mubi Prime Peacock",
            several=True),
    Subject("commute", "work office get take",
            words="bus train tram tube subway metro bike cycle cycling walk walking drive driving car ferry scooter"),
    Subject("major study degree", "course university",
            words="biology chemistry physics maths math mathematics economics history philosophy psychology law "
            "medicine engineering sociology geography english literature nursing business finance architecture "
            "linguistics statistics computer_science politics anthropology marketing accounting"),
    Subject("coffee order", "drink morning caffeine usual",
            words="latte espresso cappuccino americano cortado flat_white mocha macchiato decaf matcha chai",
            several=True),
    Subject("milk", words="oat soy almond skimmed semi-skimmed"),
    Subject("sing", "choir voice section", words="soprano alto tenor baritone bass mezzo"),
    Subject("position", "play team", words="striker goalkeeper keeper midfield midfielder defender winger"),
    Subject("weight weigh", "scales kg lbs pounds kilos"),
    Subject("wake", "alarm up"),
    Subject("surname", "name marry wedding"),
    Subject("hairdresser barber haircut", "hair cut salon stylist"),
    Subject("babysitter nanny childminder", "kid watch sitter"),
    Subject("flatmate roommate housemate", "room flat share", several=True),
    Subject("pharmacy chemist", "prescription", "walgreens cvs superdrug Boots"),
    Subject("airline fly", "flight miles",
            "ryanair easyjet lufthansa klm qantas jetblue Delta United Southwest Emirates", several=True),
    Subject("shoes trainers sneakers", "run pair", "nike adidas asics hoka hokas saucony new_balance Brooks",
            several=True),
    Subject("printer print", "ink", "epson laserjet Hp Brother Canon"),
    Subject("therapist counsellor counselor", "therapy session"),
    Subject("trainer pt coach", "train session"),
    Subject("advisor adviser supervisor", "thesis supervise phd"),
    Subject("smoke smoker smoking cigarette", "nicotine"),
    Subject("alcohol", "drink sober booze"),
)  # fmt: skip

_MEDICINES = (
    Subject("antidepressant ssri", "anxiety depression psychiatrist",
            "sertraline fluoxetine citalopram escitalopram paroxetine venlafaxine duloxetine bupropion "
            "mirtazapine zoloft prozac lexapro wellbutrin effexor", several=True),
    Subject("statin", "cholesterol", "atorvastatin simvastatin rosuvastatin pravastatin lipitor crestor", several=True),
    Subject("anticoagulant thinner", "blood", "warfarin apixaban rivaroxaban eliquis xarelto", several=True),
    Subject("hypertension", "blood pressure", "lisinopril losartan amlodipine ramipril candesartan", several=True),
    Subject("adhd", "stimulant", "ritalin adderall vyvanse concerta elvanse methylphenidate strattera", several=True),
    Subject("diabetes", "sugar", "metformin ozempic jardiance mounjaro gliclazide semaglutide", several=True),
    Subject("reflux", "heartburn", "omeprazole lansoprazole pantoprazole famotidine", several=True),
    Subject("antihistamine", "hay fever", "cetirizine loratadine fexofenadine zyrtec claritin", several=True),
)  # fmt: skip

SUBJECTS = (*_SOFTWARE, *_OFFICE, *_THINGS, *_LIVING, *_MEDICINES)
MEDICAL = frozenset(subject.name for subject in _MEDICINES)
