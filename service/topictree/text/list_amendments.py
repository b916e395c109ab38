"""Corrections to the published stop lists, by language code."""

MISSING = {
    "da": """aldrig allerede altid andet andre bare bør derfor disse flere hej hos hilsen igen
        imod indtil kunnet lidt mens mere mest nej omkring samt siden stadig tak uden venligst""",
    "de": """ab außer beide beiden beim bereits bevor bitte dabei dadurch dafür daher danach danke
        daran darauf darf darin davon deren deshalb dürfen eben etwa gar gab geehrte geehrter gibt
        grüße grüßen habt hallo hast hätte hätten ihm immer ja je jedoch jemand kannst konnte
        konnten leider mal mehr möchte möchten müssen nachdem neben nein nie niemand obwohl schon
        sei seid seit sollen sollten sowie statt trotz trotzdem unserer viele vielen wann warum
        wegen wem wen wenig wer wieso worden wurde wurden wäre wären""",
    "es": """acá ahora ahí alguien alguna alguno algún allí ambos aquel aquella aquellos aquí así
        aun aunque aún cada casi cuales cualquier cuál cuándo cuánto cómo debe deben debo dentro
        después dónde entonces gracias hace hacer hacia haber hola luego mediante menos mientras
        misma mismo mucha muchas nadie ninguna ninguno ningún nunca podría pude pudo puede pueden
        puedo pues quién saludos según ser si sido siempre siendo sino solo sólo tal tampoco tan
        tener toda todas todavía tras usted ustedes varias varios""",
    "fr": """afin ainsi alors après aucun aucune auquel aussi autre autres avant avoir beaucoup bien
        bonjour car ceci cela celle celles celui cependant cet cette ceux chaque chez ci comme
        comment contre cordialement depuis doit dois donc dont déjà dès elles encore entre faire
        fait faut ici jamais jusqu lequel laquelle lesquels leurs lors lorsqu lorsque là malgré
        merci moins ni non oui où parce parmi pendant peu peut peuvent peux plus plusieurs pourquoi
        pourtant pouvez puis puisqu puisque quand quel quelle quelles quelque quelques quels quoi
        rien sans selon si sous toujours tous tout toute toutes trop très vers voici voilà ça
        être""",
    "it": """alcune alcuni allora altra altre altri altro ancora avere buongiorno ciao ciò così cosa
        devo deve dopo dunque essa essere esso fa fare fino già grazie invece là lì mai me meno
        mentre molto molti nessun nessuna nessuno niente nulla né ogni oppure perciò però poco poi
        posso potete può pure qua qualche quali quando quasi quel qui quindi saluti sempre senza
        solo sopra sotto stata stati stesso sì tanto te troppo tutta tutte verso""",
    "ms": """bagaimanapun bahawa beliau berikutan boleh hanya iaitu kerana mahu manakala menerusi
        sahaja sebarang selepas semasa tiada""",
    "nl": """af alle alleen alstublieft bedankt beide bent binnen daarom dank elk elke erg even
        gaat graag groet groeten hadden hallo hebt hen hierbij jij jou jouw jullie kunt mag moeten
        mogen nee net nooit omtrent onze sinds steeds tijdens tussen vanaf via waar waarom wanneer
        we weer wel welk welke werden wij willen zeer zelfs zoals zouden zullen""",
    "no": """aldri allerede alltid andre annen annet bør derfor flere fortsatt hei hilsen hos igjen
        litt mens mer mye må måtte nei samt takk under veldig""",
    "pt": """agora ainda algo algum alguma algumas alguns alguém ali antes apenas após aqui assim
        aí cada contra cujo daquele desde dessa desse desta deste deve durante enquanto então faz
        fazer lá menos mesma mim muita muitas muitos nada nenhum nenhuma nessa nesse nesta neste
        ninguém nunca obrigada obrigado olá onde outra outras outro outros perante pode podem pois
        porque porém posso pouco pra quais qualquer quanto quase sempre sendo si sido sim sob sobre
        tal tanto ter toda todas todo todos tudo tão têm umas uns""",
    "ru": """будем буду будут ваш ваша ваше вашего ваши вашей весь вся всем должен должна должны
        здравствуйте какие которая которого которое которой которые который которых кроме либо лишь
        мной могу могут мое моего моей моем мои мою нам нами наш наша наше наши нужно однако около
        она оно очень пожалуйста пока почему поэтому просто своего своей свои своих свой сколько
        снова спасибо среди та такая также такие такое те тех эта этим этих это является""",
    "sv": """aldrig alltid andra annan annat bara båda både därför eftersom fick flera fortfarande
        får hej hos hälsningar igen inga inget innan ja kommer kunna lite mer mest måste nej också
        redan samt ska sen tack vill ville väldigt även""",
    "tr": """ait bir bütün de ancak dek hâlâ ilk karşı lütfen merhaba olan olarak oldu olduğu olup
        olur sonra teşekkürler var yok önce şimdi""",
}
"""Function words and courtesies that a published list lacks."""

SUBJECTS = {
    "ar": """أب أخ ابتدأ اثر اطار اعادة اعلنت الوقت ايار برس تحوّل حار حم رجع زيارة سنة سنوات شخصا
        صباح صفر ظلّ عامة عدد عوض عين عَدَسْ قوة كرب لقاء للامم لوكالة مايو مساء مليار مليون نهاية
        وقف""",
    "bg": """автентичен бивш бивша бившо внимава време главен главна главно глас година години
        годишен ден дни евтин екип живот забавям заспал лесен лесно лош мек месец мокър нов нова
        нови новина син смях харесва часа юмрук""",
    "cs": """chut' chuti clanek clanku clanky den design email napiste napište nove novy nové nový
        pozdě strana tema tipy téma večer zpravy zprávy článek článku články""",
    "en": "good better best",
    "es": "estado estados sentido sentidos sentida sentidas sentid siente sintiendo",
    "fa": """آباد استفاده اعلام امور بخش جدید جديد جريان جریان جلوگيري حق خدمات راه روز روزانه زمان
        سالانه ساخته عمل عنوان فكر مجانی مدت مردم ميليارد ميليون نام نشان نگاه وضع ویژه""",
    "fi": """aika aikaa ajan aloitan aloitat aloitin aloitit aloitti apu asia asiaa asian asiasta
        asiat asioita jää pieni suuri uuden uudet uusi uusia vaikea vaikean vaikeat vasen vuoden
        vuosi vuosien vuosina vuotta""",
    "hi": "घर वर्ग",
    "hu": "bal búcsú cikk cikkek hét jobb napot rosszul év évben éve évek éves évi évvel új",
    "id": """bagian baru bekerja bulan hari ibu jawaban jumlah kasus keadaan keluar masalah naik
        panjang penting pihak rasa tahun tambah tempat tinggi waktu""",
    "ko": """구토하다 근거로 기준으로 놀라다 도달하다 도착하다 메쓰겁다 설사 시각 시간 아이 양자
        오르다 자기집 전자 타다 토하다""",
    "pl": "kierunku lat nowe roku sposób tel zł",
    "ro": "acord bucur capat dată fata frumos graţie halbă mare noroc nou spate timp vreme",
    "sl": """april avgust dan datum december dolg dolga dolgi februar januar julij junij kratek
        kratka kratke kratki leto maj marec mesec nedelja november odprt odprta odprti oktober petek
        ponedeljek poln polna polni polno pravo prazen prazna prazno primer reč september slab
        sobota sreda stran težak težka težki torek zaprta zaprti zaprto četrtek""",
    "th": "วัน ผล ส่ง เปิด เปิดเผย จัด",
    "vi": """bài bản bộ cao chuyện cuốn cây căn hỏi lớn ngày ngọt người nhà nhận nền năm quyển quả
        răng sạch số thanh tháng tấn việc vở""",
}
"""Words on a published list that can be what a text is about."""
