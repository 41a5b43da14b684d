"""What people and other tools call their columns, in English, German, French and Spanish.

Names are written in lower case without accents, spaces or hints: `Bild-URL (optional)` is `bildurl`.
"""

from social.contract.plans import Column

# Whole names, in groups from the surest to the least sure.
NAMES: dict[Column, tuple[str, ...]] = {
    Column.TEXT: (
        "text",
        "tweet tweets tweettext tweetcopy tweetcontent posttext texte texto tuit",
        "caption captions copy message messages postcopy postcaption postcontent postbody postmessage "
        "socialcopy statustext nachricht beitragstext legende mensaje leyenda",
        "post posts content inhalt beitrag contenu publication contenido publicacion",
    ),
    Column.SCHEDULED_FOR: (
        "scheduledfor",
        "scheduledat scheduled publishat datetime dateandtime postat sendat scheduleat schedule publishon "
        "scheduledon geplantfur geplantam zeitpunkt datumuhrzeit datumunduhrzeit dateetheure dateheure "
        "fechayhora fechahora",
    ),
    Column.DATE: (
        "date",
        "scheduleddate scheduledate publishdate postdate postingdate publicationdate datum "
        "veroffentlichungsdatum datedepublication fecha fechadepublicacion",
        "duedate",
    ),
    Column.TIME: (
        "time",
        "scheduledtime scheduletime publishtime posttime postingtime timeslot timeofday uhrzeit zeit heure "
        "horaire heuredepublication hora horario horadepublicacion",
    ),
    Column.TIME_ZONE: ("timezone", "zone tz utcoffset gmtoffset zeitzone fuseau fuseauhoraire zonahoraria"),
    Column.LINK: (
        "link links url urls linkurl ctalink ctaurl landingpage landingpageurl destinationurl targeturl "
        "websiteurl websitelink articleurl articlelink blogurl bloglink utmlink linktoshare ziellink "
        "zielurl lien liens enlace enlaces vinculo weblink website linktoinclude webseite artikellink "
        "liendelarticle siteweb enlacedelarticulo sitioweb",
    ),
    Column.MEDIA_URL: (
        "mediaurl mediaurls imageurl",
        "media medias image images photo photos picture pictures video videos gif attachment attachments "
        "bild bilder bildurl bildlink medien anhang foto fotos visuel imagen imagenes medios adjunto",
    ),
    Column.ALT_TEXT: (
        "alttext alt alttexts alternativetext imagealt imagealttext mediaalt mediaalttext alternativtext "
        "textealternatif textealt textoalternativo textoalt",
        "imagedescription mediadescription bildbeschreibung descriptiondelimage descripciondelaimagen",
    ),
    Column.TAGS: (
        "tags tag labels label hashtags hashtag schlagworte schlagworter stichworte etiquettes motscles "
        "etiquetas",
    ),
    Column.ACCOUNT: ("account", "handle konto compte cuenta"),
    Column.PLATFORM: (
        "platform platforms platformname network networks socialnetwork socialnetworks socialplatform "
        "plattform plattformen netzwerk netzwerke plateforme plateformes reseau reseaux reseausocial "
        "reseauxsociaux plataforma plataformas red redes redsocial redessociales",
        "channel channels kanal kanale canal canaux canales",
    ),
    Column.FOR_X: ("forx",),
    Column.THREAD: ("thread", "threadid threadname hilo"),
    Column.NEXT_PART: ("nextpart",),
    Column.POLL_OPTIONS: (
        "polloptions polloption pollchoice pollchoices pollanswer pollanswers umfrageoption umfrageoptionen "
        "optiondusondage optionsdusondage optionsondage opciondeencuesta opcionesdeencuesta opcionencuesta",
        "poll umfrage sondage encuesta",
    ),
    Column.POLL_MINUTES: (
        "pollminutes pollduration polldurationminutes polldurationhours polldurationdays pollhours polldays "
        "polllength umfragedauer dureedusondage duraciondeencuesta duraciondelaencuesta",
    ),
}

# The names in other tools' templates. None marks one that is theirs and means nothing on X.
TEMPLATES: dict[str, dict[str, Column | None]] = {
    "Buffer": {"postingtime": Column.TIME, "imageurl": Column.MEDIA_URL, "boardname": None},
    "Hootsuite": {"message": Column.TEXT, "link": Column.LINK},  # most often it has no names at all
    "Publer": {
        "labels": Column.TAGS,
        "alttexts": Column.ALT_TEXT,
        "mediaurls": Column.MEDIA_URL,
        **dict.fromkeys(("postsubtype", "cta", "reminder", "pinboardfbalbumorgooglecategory")),
    },
    "HighLevel": {
        "postatspecifictime": Column.SCHEDULED_FOR,
        "ogmetaurl": Column.LINK,
        **dict.fromkeys(("imageurls", "gifurl", "videourls"), Column.MEDIA_URL),
        **dict.fromkeys(("followupcomment", "mediaoptimization", "applywatermark")),
    },
    "SocialBee": {"postatspecifictime": Column.SCHEDULED_FOR, "gifurls": Column.MEDIA_URL},
    "Metricool": {
        "pictureurl": Column.MEDIA_URL,
        "alttextpicture": Column.ALT_TEXT,
        **dict.fromkeys(("shortener", "canreply", "firstcommenttext", "brandname", "documenttitle")),
    },
    "Notion": {"filesmedia": Column.MEDIA_URL, "filesandmedia": Column.MEDIA_URL, "lasteditedtime": None},
    "Airtable": {"attachments": Column.MEDIA_URL, "attachmentsummary": None, "lastmodifiedtime": None},
}

# One of these words in a name is a hint, which the cells must bear out. The first field that fits wins.
WORDS: dict[Column, str] = {
    Column.ALT_TEXT: "alt",
    Column.DATE: "date datum fecha day jour dia when wann quand cuando termin schedule scheduled publish "
    "veroffentlichung programme programado",
    Column.TIME: "time hour slot uhrzeit zeit heure hora",
    Column.MEDIA_URL: "media image images img photo photos picture pictures video videos gif attachment "
    "attachments asset assets visual visuals graphic bild bilder foto imagen imagenes visuel",
    Column.TEXT: "text caption copy message tweet post content body description wording texte legende "
    "contenu texto mensaje contenido inhalt beschreibung descripcion",
    Column.POLL_OPTIONS: "option choice answer antwort choix reponse opcion respuesta",
    Column.POLL_MINUTES: "duration dauer duree duracion",
}

# A name with one of these words is about the post, and is no part of it.
ASIDES = (
    "type typ tipo format formato status statut estado id no nr number count length characters chars "
    "title titel titre titulo name nom nombre headline subject topic theme thema sujet tema pillar category "
    "kategorie categorie categoria campaign kampagne campagne campana note notes notiz notizen notas "
    "comment comments kommentar prompt brief author owner created updated modified edited approved review "
    "deadline end erstellt creation creacion thumbnail cover credit source reference week overlay error "
    "idea idee"
)

X_NAMES = "x twitter tw xtwitter twitterx"
OTHER_NETWORKS = (
    "facebook fb instagram ig insta linkedin li tiktok youtube yt pinterest threads bluesky bsky mastodon "
    "snapchat reddit tumblr telegram whatsapp discord xing gbp gmb google newsletter email blog substack"
)
# Other names for the networks that Postdesk posts to.
ALIASES = {"bsky": "bluesky"}
# What stands beside a network's name above a column of ticks, as in "Post to Twitter".
TICK_WORDS = (
    "post publish share send to on for is use enabled active platform channel network auf fur posten "
    "plattform kanal sur pour publier en para publicar"
)
EVERY_NETWORK = "all both every everywhere alle beide tous toutes todos todas ambas"

# What a Format or Type cell says.
FORMATS = (
    "post tweet thread reel reels story stories video image photo static carousel poll link text gif "
    "graphic article quote tip announcement promo beitrag bild publication publicacion"
)
