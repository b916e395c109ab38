"""English words that say nothing of a subject.

The published lists either miss the filler of mail and chat or take words such as "computer",
"system" and "interest" with it. A word that names a subject in any field stays out of this one.
"""

_FUNCTION_WORDS = """
    a an the this that these those each every either neither some any no none all both few fewer
    many much more most less least several such other others another own same enough
    i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his
    himself she her hers herself it its itself they them their theirs themselves one ones oneself
    thee thou thy anybody anyone anything everybody everyone everything nobody nothing somebody
    someone something who whom whose which what whoever whatever whichever when where why how
    whenever wherever however whereas whereby wherein thereby therein thereof thereto herein hereby
    about above across after against along amid among amongst around as at before behind below
    beneath beside besides between beyond by despite down during except for from in inside into
    near of off on onto out outside over per since through throughout till to toward towards under
    unlike until unto up upon versus via vs with within without regarding concerning including
    and or nor but if then else than because although though unless whether while whilst so yet
    therefore thus hence moreover furthermore nevertheless nonetheless otherwise meanwhile instead
    am is are was were be been being have has had having do does did doing done
    can cannot could may might must ought shall should will would not
    ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mightn't mustn't
    needn't shan't shouldn't wasn't weren't won't wouldn't y'all
    arent cant couldnt didnt doesnt dont hadnt hasnt havent isnt shouldnt wasnt werent wont wouldnt
    im ive youre theyre thats theres whats
    here there now again ago already always ever never often once sometimes soon still later
    anywhere everywhere nowhere somewhere elsewhere away back forth further together
    almost also even just only quite rather somewhat somehow too very well
    two three four five six seven eight nine ten first second third last next
"""

_FILLER = """
    actually anyway anyways apparently basically certainly clearly currently definitely especially
    exactly generally hopefully indeed likely maybe merely mostly nearly obviously particularly
    perhaps possibly pretty probably really simply sure surely totally unfortunately usually
    get gets getting got gotten go goes going gone went come comes coming came
    make makes making made take takes taking took taken give gives giving gave given
    put puts putting let lets keep keeps kept use uses used using try tries tried trying
    say says said saying tell tells telling told ask asks asked asking
    know knows knew known think thinks thinking thought guess suppose wonder wondering
    see sees seeing saw seen look looks looked looking seem seems seemed
    want wants wanted need needs needed like able become becomes became
    thing things stuff lot lots way ways good better best
    hi hello hey dear please pls thanks thank thx regards sincerely cheers sorry appreciate
    appreciated yes yeah yep nope ok okay oh ah um uh hmm gonna wanna gotta lol btw fyi imho imo
    mr mrs ms etc eg ie et al re fw fwd pm com www http https
"""

_ORDINALS = [f"{day}{ending}" for day in range(1, 32) for ending in ("st", "nd", "rd", "th")]

STOP_WORDS = frozenset([*_FUNCTION_WORDS.split(), *_FILLER.split(), *_ORDINALS])
