# How one document's seating is stored: the number of tables and each table's dish, in two bytes
# each, and then each token's table, in one byte or, past 256 tables, in two.

from libc.stdint cimport uint8_t, uint16_t


cdef struct Seat:
    uint16_t tables


cdef inline uint16_t* dishes_of(const Seat* seat) noexcept nogil:
    return <uint16_t*>(seat + 1)


cdef inline Py_ssize_t seat_bytes(int tables, int length) noexcept nogil:
    return sizeof(Seat) + 2 * tables + (length if tables <= 256 else 2 * length)


cdef inline int table_of(const Seat* seat, int token) noexcept nogil:
    cdef const uint16_t* tokens = dishes_of(seat) + seat.tables
    return (<const uint8_t*>tokens)[token] if seat.tables <= 256 else tokens[token]


cdef inline int dish_of(const Seat* seat, int token) noexcept nogil:
    return dishes_of(seat)[table_of(seat, token)]


cdef inline void set_table(Seat* seat, int token, int table) noexcept nogil:
    cdef uint16_t* tokens = dishes_of(seat) + seat.tables
    if seat.tables <= 256:
        (<uint8_t*>tokens)[token] = table
    else:
        tokens[token] = table


cdef inline bint serves(const Seat* seat, int dish) noexcept nogil:
    cdef int served
    for served in dishes_of(seat)[:seat.tables]:
        if served == dish:
            return True
    return False
