"""Counts the words and phrases of a sample of documents, and takes those that tell it best."""

cimport cython
from libc.math cimport ceil, sqrt
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from topictree_core.buffers cimport Blobs, Ints, blob_length, out_of_memory, prefetch
from topictree_core.corpus cimport Corpus, Document, document_at, tokens_of
from topictree_core.counts cimport Row, WordCounts
from topictree_core.maths cimport absorb, log
from topictree_core.terms cimport (
    EXAMPLES, LABEL_TERMS, PHRASE_WORDS, SHOWN_TERMS, Label, Term, are_forms_of_one_word,
    has_form_of,
)

from topictree_core.results import FEWEST_HOLDERS as FEWEST_HOLDERS_SHOWN

cdef extern from *:
    int count_bits "__builtin_popcountll"(uint64_t) nogil

cdef enum:
    READ_WORDS = 64  # Of each document.
    EXCERPT_WORDS = 20  # About as many as an excerpt shows.
    SHOWN_WORDS = 5
    POSITIONS = SAMPLED * READ_WORDS
    NUMBERED = 0x8000  # In a word's mark: the rest is its candidate, and no longer its count.
    TABLE_BITS = 15  # Room for the candidates: if many positions start a phrase, words are few.

cdef double PHRASE_BONUS = 2.4
cdef double FRAGMENT_LOSS = 0.75  # For a phrase that is always a part of the same longer one.
cdef double USUAL_HOLDERS = 0.1  # The share of the documents that must have each word,
cdef double FEWEST_HOLDERS = 0.06  # or down to this, if no telling word is commoner.
cdef double ENOUGH_HOLDERS = 0.6  # Once so many have one of its terms, a label is complete.
cdef double ENOUGH_IN_BRANCH = 0.8
cdef double WEAKEST_WORTH = 0.6  # Of a later term, against the first one's last word.
cdef double TELLING = 2.5  # A later term has a word that is so much commoner than outside.
cdef double UNSHOWN = FEWEST_HOLDERS_SHOWN - 1  # A phrase that so few documents have is rare.
cdef double AFTERTHOUGHT = 0.2  # A rarer word adds only noise to a leaf that is told apart.
cdef double LAST_RESORT = 1e-6
cdef double JOINED = 0.3  # A term and a later word are one if so many uses of each are together.
cdef double CENTRAL = 0.8  # The first term needs a word that is about as good as the best.
cdef double TOLD_ALREADY = 0.25  # What a document counts for if it has an earlier term.
cdef double HALVING_PLACE = 16  # A word that comes so late on average is worth half.
cdef double SHARED = 0.1  # What is left to a word that siblings or other branches use as much.
cdef double DISTINCT = 0.5  # A term is, if three times as common as in the siblings.
cdef double WIDESPREAD = 0.3  # So many of other branches' documents have the product's name,
cdef double UBIQUITOUS = 0.8  # and so many a footer, which is in no term.


cdef struct Holders:  # A bit for each document of the sample.
    uint64_t low, high


cdef struct Candidate:
    Holders holders
    Holders early  # Of a word: those that have it among their first EXCERPT_WORDS.
    int32_t word  # Its last.
    uint16_t start, end  # The candidates for all words but the last (or 0), and for the last.
    uint16_t length, count
    uint16_t preceded, followed  # The count of its commonest extension by a word on that side.
    uint16_t places  # Of a word: the sum of its places in the documents.
    float worth
    float apart  # From SHARED to 1: how far it tells the topic from its siblings.
    float elsewhere  # Of a word: the share of other branches' documents that have it.
    bint is_filler  # Each of its words is nearly as common outside the topic.


cdef struct Summary:
    uint64_t sample  # A hash of which documents were counted.
    int documents, positions
    int words, size  # The numbers of the last word, and of the last candidate.
    int least  # The documents that each of its words has.
    int fewest  # Those that a word must have to be in a term.


cdef struct Tally:
    Summary summary  # It is kept with the candidates that follow it.
    # A blank one, and then words and phrases by first use, so that no tie is broken by a slot.
    Candidate candidates[1 << TABLE_BITS]
    int starts[SAMPLED + 1]  # Each document's first position.
    int32_t slots[POSITIONS + 1]  # By position: the word there.
    uint8_t owners[POSITIONS + 1]  # By position: its document. After the last comes one of none.
    uint16_t words[POSITIONS + 1]  # By position: the candidate for that word, or 0.
    # The same for the phrases from there, of the present length and of the one before.
    uint16_t phrases[2][POSITIONS]
    uint16_t places[POSITIONS + 1]  # The positions that are still worth a look.
    uint16_t table[1 << TABLE_BITS]


@cython.final
cdef class Phrases:
    def __cinit__(self, Corpus corpus not None, WordCounts counts not None):
        self.corpus, self.counts, self.summaries, self.marks = corpus, counts, Blobs(), Ints()

    cdef int find(
        self, int topic, const int32_t* slots, int size, const Surroundings* around, Label* label
    ) except -1 nogil:
        cdef uint64_t sample = size
        cdef int32_t slot
        for slot in slots[:size]:
            sample = absorb(sample, <uint64_t>self.corpus.sequences.data[slot] << 28 ^ slot)
        self.summaries.grow(topic + 1)
        self.marks.grow(self.corpus.uses.size // 2 + 1)
        cdef Tally* tally = <Tally*>malloc(sizeof(Tally))
        if tally == NULL:
            return out_of_memory()
        cdef Summary* summary = &tally.summary
        cdef const char* kept = self.summaries.data[topic]
        if kept != NULL:
            memcpy(summary, kept, blob_length(kept))
        try:
            if kept == NULL or summary.sample != sample or (
                summary.fewest != weigh_words(tally, self.corpus, self.counts)
            ):
                summarise(self, tally, slots, size)
                summary.sample = sample
                size = sizeof(Summary) + (summary.size + 1) * sizeof(Candidate)
                memcpy(self.summaries.allocate(topic, size), summary, size)
            compare_words(tally, self.counts, around)
            size = weigh_phrases(tally, self.corpus, around.is_branch)
            choose_terms(tally, self.corpus, slots, label, size, around.is_branch)
        finally:
            free(tally)
        return 0


cdef void summarise(Phrases phrases, Tally* tally, const int32_t* slots, int size) noexcept nogil:
    read_words(tally, phrases.corpus, slots, size)
    count_words(tally, <uint16_t*>phrases.marks.data)
    tally.summary.fewest = weigh_words(tally, phrases.corpus, phrases.counts)
    memset(tally.table, 0, sizeof(tally.table))
    count_phrases(tally)
    drop_rare_phrases(tally)


cdef inline void hold(Holders* holders, int document, bint held) noexcept nogil:
    if document < 64:
        holders.low |= <uint64_t>held << document
    else:
        holders.high |= <uint64_t>held << (document - 64)


cdef inline uint16_t add_candidate(Tally* tally, uint16_t start, int32_t word) noexcept nogil:
    tally.summary.size += 1
    tally.candidates[tally.summary.size] = Candidate(
        Holders(0, 0), Holders(0, 0), word, start, tally.summary.size, 1, 0, 0, 0, 0, 0, 1, 0, False
    )
    return tally.summary.size


cdef inline uint16_t note(Tally* tally, uint16_t start, int32_t word, int document) noexcept nogil:
    """Counts the document for the phrase that is this word after `start`."""
    cdef uint32_t at = (<uint32_t>word + start * <uint32_t>0x85EBCA6B) * <uint32_t>0x9E3779B1
    cdef Candidate* found
    at >>= 32 - TABLE_BITS
    while tally.table[at]:
        found = &tally.candidates[tally.table[at]]
        if found.word == word and found.start == start:
            break
        at = (at + 1) & ((1 << TABLE_BITS) - 1)
    else:
        tally.table[at] = add_candidate(tally, start, word)
        found = &tally.candidates[tally.table[at]]
    found.count += 1
    hold(&found.holders, document, True)
    return tally.table[at]


cdef void read_words(Tally* tally, Corpus corpus, const int32_t* slots, int size) noexcept nogil:
    cdef const Document* document
    cdef int32_t word, previous
    cdef int index, line, stop, at = 0
    for index in range(size):
        for line in range(5):
            prefetch(<const char*>document_at(corpus, slots[index]) + 64 * line)
    for index in range(size):
        tally.starts[index], stop, previous = at, at + READ_WORDS, -1
        document = document_at(corpus, slots[index])
        for word in tokens_of(document)[:document.length]:
            tally.slots[at] = word
            at += word != previous
            previous = word
            if at == stop:
                break
        memset(&tally.owners[tally.starts[index]], index, at - tally.starts[index])
    tally.starts[size], tally.owners[at], tally.words[at] = at, size, 0
    tally.summary = Summary(0, size, at, 0, 0, 0, 0)


cdef void count_words(Tally* tally, uint16_t* marks) noexcept nogil:
    """Makes a candidate of each word that enough documents have."""
    cdef int document, at, commonest = 0, found = 0, size = tally.summary.documents
    cdef int32_t word
    cdef Candidate* it
    for word in tally.slots[:tally.summary.positions]:
        prefetch(&marks[word])
    for word in tally.slots[:tally.summary.positions]:
        marks[word] += 1
        commonest = max(commonest, marks[word])
    # A handful of documents that share no word can still be told by their own.
    cdef int least = 1 if commonest == 1 and size <= 10 else 2
    least = max(least, min(<int>ceil(FEWEST_HOLDERS * size), commonest))
    memset(tally.candidates, 0, sizeof(Candidate))
    memset(tally.words, 0, tally.summary.positions * sizeof(uint16_t))
    for at in range(tally.summary.positions):  # With no branch, which could not be predicted.
        tally.places[found] = at
        found += marks[tally.slots[at]] >= least
    for at in tally.places[:found]:
        word, document = tally.slots[at], tally.owners[at]
        if marks[word] < NUMBERED:
            marks[word] = NUMBERED | add_candidate(tally, 0, word)
        tally.words[at] = marks[word] - NUMBERED
        it = &tally.candidates[tally.words[at]]
        it.count += 1
        it.places += at - tally.starts[document]
        hold(&it.holders, document, True)
        hold(&it.early, document, at - tally.starts[document] < EXCERPT_WORDS)
    for word in tally.slots[:tally.summary.positions]:
        marks[word] = 0
    tally.summary.words, tally.summary.least = tally.summary.size, least


cdef int weigh_words(Tally* tally, Corpus corpus, WordCounts counts) noexcept nogil:
    """Gives how many documents must have a word."""
    cdef Candidate* it
    cdef double usual, lift
    cdef int telling = 0
    cdef const Summary* summary = &tally.summary
    for it in tally.candidates[1:summary.words + 1]:
        prefetch(&counts.rows[it.word])
        prefetch(corpus.words.keys.data[it.word])
    for it in tally.candidates[1:summary.words + 1]:
        usual = max(counts.rows[it.word].frequency, 1) / <double>max(counts.tokens, 1)
        lift = max(log(it.count / (usual * summary.positions)), 0.0)
        it.worth = (lift * sqrt(lift) + 0.05) / (1 + is_one_character(corpus, it.word))
        telling = max(telling, it.count if lift > 1 else 0)
    # Documents that share little are told by what they do share.
    return max(summary.least, min(<int>ceil(USUAL_HOLDERS * summary.documents), 2 * telling // 3))


cdef void compare_words(Tally* tally, WordCounts counts, const Surroundings* around) noexcept nogil:
    cdef Candidate* it
    for it in tally.candidates[1:tally.summary.words + 1]:
        it.worth /= 1 + it.places / (HALVING_PLACE * it.count)
        if around.places != NULL and (around.is_branch or it.count >= tally.summary.fewest):
            compare_word(it, &counts.rows[it.word], around)
            it.is_filler = is_filler(
                it.count / <double>tally.summary.documents, counts.rows[it.word].frequency, around
            )


cdef bint is_filler(double share, double frequency, const Surroundings* around) noexcept nogil:
    """By documents: among very short texts, even a word that all topics use has many tokens."""
    cdef double inside = around.documents[<int>INSIDE], outside = around.documents[<int>SIBLING]
    outside += around.documents[<int>KINDRED] + around.documents[<int>ELSEWHERE]
    return share * outside < TELLING * (frequency - share * inside)


cdef void compare_word(Candidate* it, const Row* row, const Surroundings* around) noexcept nogil:
    cdef int64_t sums[4]
    cdef int at
    memset(sums, 0, sizeof(sums))
    for at in range(row.size):
        sums[around.places[row.entries[at].column]] += row.entries[at].count
    cdef double own = sums[<int>INSIDE] / <double>max(around.documents[<int>INSIDE], 1)
    cdef double theirs = sums[<int>SIBLING] / (around.documents[<int>SIBLING] + 2.0)
    if not own:
        return
    it.apart = max((own - theirs) / (own + theirs), SHARED)
    # Counts are weighted, and the frequency is in documents.
    it.elsewhere = row.frequency / <double>(sums[0] + sums[1] + sums[2] + sums[3])
    it.elsewhere *= sums[<int>ELSEWHERE] / (around.documents[<int>ELSEWHERE] + 2.0)
    it.worth *= max(1 - (it.elsewhere / WIDESPREAD) * (it.elsewhere / WIDESPREAD), SHARED)


cdef inline bint is_one_character(Corpus corpus, int32_t word) noexcept nogil:
    """Such a word says little, above all in Chinese."""
    cdef const char* text = corpus.words.keys.data[word]
    cdef unsigned char first = text[0]
    return blob_length(text) == 1 + (first >= 0xC0) + (first >= 0xE0) + (first >= 0xF0)


cdef void count_phrases(Tally* tally) noexcept nogil:
    """Only those whose start and last word are both common enough."""
    cdef const uint16_t* shorter = tally.words
    cdef uint16_t* phrases
    cdef int length, at, kept, size = 0
    cdef Candidate* it
    cdef Candidate* head
    cdef Candidate* tail
    for at in range(tally.summary.positions):
        tally.places[size] = at
        size += tally.candidates[tally.words[at]].count >= tally.summary.fewest
    for length in range(2, PHRASE_WORDS + 2):  # The longest only show which are fragments.
        size = keep_places(tally, size, length)
        phrases = tally.phrases[length % 2]
        memset(phrases, 0, tally.summary.positions * sizeof(uint16_t))
        for at in tally.places[:size]:
            phrases[at] = note(tally, shorter[at], tally.slots[at + length - 1], tally.owners[at])
            it = &tally.candidates[phrases[at]]
            head, tail = &tally.candidates[shorter[at]], &tally.candidates[shorter[at + 1]]
            it.end, it.length = tally.words[at + length - 1], length
            head.followed = max(head.followed, it.count)
            tail.preceded = max(tail.preceded, it.count)
        kept = 0
        for at in tally.places[:size]:
            tally.places[kept] = at
            kept += is_common(tally, phrases[at])
        size, shorter = kept, phrases


cdef int keep_places(Tally* tally, int size, int length) noexcept nogil:
    """Those from which a phrase of this length would end in a common word. Says how many."""
    cdef int at, end, kept = 0
    for at in tally.places[:size]:
        end = at + length - 1
        tally.places[kept] = at
        kept += (
            (tally.owners[end] == tally.owners[at])
            & (tally.candidates[tally.words[end]].count >= tally.summary.fewest)
        )
    return kept


cdef inline bint is_common(const Tally* tally, int candidate) noexcept nogil:
    """A phrase needs somewhat fewer documents than each of its words."""
    cdef const Candidate* it = &tally.candidates[candidate]
    cdef int fewest = tally.summary.fewest
    return it.count >= fewest or it.length > 1 and it.count >= max(0.7 * fewest, 3.0)


cdef void drop_rare_phrases(Tally* tally) noexcept nogil:
    """What a common phrase starts with is common, and comes before it."""
    cdef uint16_t* numbers = tally.table
    cdef int index, kept = tally.summary.words
    for index in range(kept + 1):
        numbers[index] = index
    for index in range(tally.summary.words + 1, tally.summary.size + 1):
        if is_common(tally, index) and tally.candidates[index].length <= PHRASE_WORDS:
            kept += 1
            numbers[index], tally.candidates[kept] = kept, tally.candidates[index]
            tally.candidates[kept].start = numbers[tally.candidates[kept].start]
    tally.summary.size = kept


cdef int weigh_phrases(Tally* tally, Corpus corpus, bint broad) noexcept nogil:
    """Lists the common candidates in `table`, which has done its work, and says how many.

    A branch has a use for rarer words too, lest it be named for its largest leaf alone.
    """
    cdef Candidate* it
    cdef int index, listed = 0
    for index in range(1, tally.summary.size + 1):
        it = &tally.candidates[index]
        if is_common(tally, index) or broad and it.length == 1:
            if it.length > 1:
                weigh_phrase(tally, index)
            it.worth *= tally.candidates[it.end].elsewhere < UBIQUITOUS
            tally.table[listed] = index
            listed += it.worth > 0 and not repeats_itself(tally, corpus, it)
    return listed


cdef void weigh_phrase(Tally* tally, int candidate) noexcept nogil:
    cdef Candidate* it = &tally.candidates[candidate]
    cdef const Candidate* word = it
    cdef double best = 0, second = 0, total = 0, holders = 0, apart = 0
    it.is_filler = tally.candidates[it.start].is_filler and tally.candidates[it.end].is_filler
    if not tally.candidates[it.start].worth:
        it.worth = 0
        return
    while candidate:
        word = &tally.candidates[tally.candidates[candidate].end]
        best, second = max(best, word.worth), max(second, min(best, word.worth))
        total, holders = total + word.worth, holders + word.worth * word.count
        apart += word.worth * word.count * word.apart
        candidate = tally.candidates[candidate].start
    # A notice is too long to be a term, and its subject comes first.
    cdef bint opens = it.length == PHRASE_WORDS and word.places < PHRASE_WORDS * word.count
    cdef double cut_short = max(
        it.followed * (0.5 if opens else 1),
        it.preceded * (1 if it.length > 2 else 0.5),
    ) / it.count
    cdef double breadth = sqrt(holders / total / it.count)
    cdef double wholeness = 1 - FRAGMENT_LOSS * cut_short * cut_short
    cdef double bonus = PHRASE_BONUS / (1.5 if word.elsewhere >= WIDESPREAD else 1)
    it.worth, it.apart = bonus * (best + second / 2) * breadth * wholeness, apart / holders


cdef bint repeats_itself(const Tally* tally, Corpus corpus, const Candidate* it) noexcept nogil:
    cdef int at = it.start
    while at:
        if are_forms_of_one_word(corpus, tally.candidates[at].word, it.word):
            return True
        at = tally.candidates[at].start
    return it.start and repeats_itself(tally, corpus, &tally.candidates[it.start])


cdef void choose_terms(
    Tally* tally, Corpus corpus, const int32_t* slots, Label* label, int listed, bint broad
) noexcept nogil:
    cdef Holders told = Holders(0, 0)
    cdef const Candidate* it
    cdef double merit, most, weakest = 0
    cdef int index, best, fresh, covered, words = 0
    cdef int chosen[LABEL_TERMS]
    cdef bint enough
    cdef double central = 0, wanted = ENOUGH_IN_BRANCH if broad else ENOUGH_HOLDERS
    for index in tally.table[:listed]:
        if is_common(tally, index):
            central = max(central, CENTRAL * best_word(tally, index))
    label.size = label.shown = 0
    while label.size < LABEL_TERMS:
        best, most = 0, 0
        for index in tally.table[:listed]:
            it = &tally.candidates[index]
            if it.worth * <double>it.count <= most or label.size and it.is_filler:
                continue
            fresh = count_bits(it.holders.low & ~told.low)
            fresh += count_bits(it.holders.high & ~told.high)
            merit = it.worth * (fresh + TOLD_ALREADY * (it.count - fresh))
            merit *= sqrt(it.apart) if label.size else it.apart
            # One word alone seldom names a matter, so a weak second is better than none.
            if it.worth < weakest or not is_common(tally, index):
                merit *= LAST_RESORT * (words == 1)
            if merit > most and is_unsaid(tally, corpus, label, index):
                if label.size or best_word(tally, index) >= central:
                    best, most = index, merit
        if not best:
            return
        it = &tally.candidates[best]
        if words < SHOWN_WORDS and it.length == 1 and join(
            tally, listed, best, chosen, slots, label
        ):
            words += 1
            continue
        covered = count_bits(told.low) + count_bits(told.high)
        enough = covered >= wanted * tally.summary.documents
        if covered and not broad and it.length == 1:
            enough |= it.count < AFTERTHOUGHT * tally.summary.documents
        if label.shown == label.size < SHOWN_TERMS and words + it.length <= SHOWN_WORDS:
            label.shown += words < 2 or not enough
        write_term(tally, best, slots, &label.terms[label.size])
        chosen[label.size] = best
        if label.size == 0 and not broad:
            weakest = WEAKEST_WORTH * tally.candidates[it.end].worth
        label.size, words = label.size + 1, words + it.length
        if broad or it.apart >= DISTINCT:
            told = Holders(told.low | it.holders.low, told.high | it.holders.high)


cdef bint join(
    Tally* tally, int listed, int word, int* chosen, const int32_t* slots, Label* label
) noexcept nogil:
    """Adds the word to a shown term that it often stands beside. Says whether there was one."""
    cdef const Candidate* it
    cdef int at, index, term, best = 0, place = 0
    cdef double most = max(JOINED * tally.candidates[word].count, UNSHOWN)
    for index in tally.table[:listed]:
        it = &tally.candidates[index]
        if it.length > 1 and it.count > most:
            for at in range(label.shown if label.shown == label.size else 0):
                term = chosen[at]
                if it.count > JOINED * tally.candidates[term].count and (
                    is_pair(tally, index, term, word) or is_pair(tally, index, word, term)
                ):
                    best, place, most = index, at, it.count
    if best:
        chosen[place] = best
        write_term(tally, best, slots, &label.terms[place])
    return best


cdef bint is_pair(const Tally* tally, int phrase, int first, int second) noexcept nogil:
    """Whether the phrase is the first candidate and then the second."""
    while phrase and second and tally.candidates[phrase].word == tally.candidates[second].word:
        phrase, second = tally.candidates[phrase].start, tally.candidates[second].start
    return not second and phrase == first


cdef double best_word(const Tally* tally, int at) noexcept nogil:
    """The greatest merit that one of the candidate's words has alone."""
    cdef const Candidate* word
    cdef double most = 0
    while at:
        word = &tally.candidates[tally.candidates[at].end]
        at, most = tally.candidates[at].start, max(most, word.worth * word.count * word.apart)
    return most


cdef bint is_unsaid(const Tally* tally, Corpus corpus, const Label* label, int at) noexcept nogil:
    while at and not has_form_of(corpus, label, tally.candidates[at].word):
        at = tally.candidates[at].start
    return not at


cdef void write_term(
    const Tally* tally, int candidate, const int32_t* slots, Term* term
) noexcept nogil:
    cdef Holders holders = tally.candidates[candidate].holders
    cdef Holders early = tally.candidates[tally.candidates[candidate].end].early
    cdef const Candidate* it = &tally.candidates[candidate]
    cdef int index
    term.turns = it.length > 1 and (
        tally.candidates[it.start].apart < DISTINCT <= tally.candidates[it.end].apart
    )
    term.length, term.example_count = tally.candidates[candidate].length, 0
    for index in range(term.length - 1, -1, -1):
        term.words[index] = tally.candidates[candidate].word
        candidate = tally.candidates[candidate].start
    term.holders = count_bits(holders.low) + count_bits(holders.high)
    holders = Holders(holders.low & early.low, holders.high & early.high)
    for index in range(tally.summary.documents):
        if (holders.low if index < 64 else holders.high) >> (index % 64) & 1:
            term.examples[term.example_count] = slots[index]
            term.example_count += 1
            if term.example_count == EXAMPLES:
                break
