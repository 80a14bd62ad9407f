// The table of overloads: one row for each call that tablefuzz makes on a map. members.h makes a
// struct of each row, and uncompiled.cpp reads the rows to explain a compiler's errors.
//
//   TABLEFUZZ_ROW(NAME, ON_ERROR, PRINTED, RESULT, (PARAMETERS), EXPRESSION)
//
// NAME        the struct member::NAME, and the word for TABLEFUZZ_OMIT. If it ends in _const, the
//             map, the iterator or the entry is const.
// ON_ERROR    whether the user is told if the member is declared but does not compile: an OnError
//             of uncompiled.cpp.
// PRINTED     whether a reproducer holds the call: a Printed of call_source.h.
// RESULT      the reproducer's variable for the result, with "&" first for a reference.
// PARAMETERS  all but `map`. A new name needs a row in `sample_arguments` in uncompiled.cpp.
// EXPRESSION  the call. The same tokens are used to detect it, to run it and to print it.

// Lookups.
TABLEFUZZ_ROW(find, ignored, always, "it", (auto& key), map.find(key))
TABLEFUZZ_ROW(find_const, reported, always, "it", (auto& key), map.find(key))
TABLEFUZZ_ROW(find_transparent, ignored, always, "it", (auto& view), map.find(view))
TABLEFUZZ_ROW(at, reported, always, "&got", (auto& key), map.at(key))
TABLEFUZZ_ROW(at_const, reported, always, "&got", (auto& key), map.at(key))
TABLEFUZZ_ROW(at_heterogeneous, ignored, always, "&got", (auto& view), map.at(view))
TABLEFUZZ_ROW(count, reported, always, "n", (auto& key), map.count(key))
TABLEFUZZ_ROW(count_transparent, ignored, always, "n", (auto& view), map.count(view))
TABLEFUZZ_ROW(contains, reported, always, "n", (auto& key), map.contains(key))
TABLEFUZZ_ROW(contains_transparent, ignored, always, "n", (auto& view), map.contains(view))
TABLEFUZZ_ROW(equal_range, reported, always, "range", (auto& key), map.equal_range(key))
TABLEFUZZ_ROW(equal_range_const, reported, always, "range", (auto& key), map.equal_range(key))
TABLEFUZZ_ROW(equal_range_transparent, ignored, always, "range", (auto& view), map.equal_range(view))
TABLEFUZZ_ROW(lower_bound, reported, always, "it", (auto& key), map.lower_bound(key))
TABLEFUZZ_ROW(lower_bound_const, reported, always, "it", (auto& key), map.lower_bound(key))
TABLEFUZZ_ROW(lower_bound_transparent, ignored, always, "it", (auto& view), map.lower_bound(view))
TABLEFUZZ_ROW(upper_bound, reported, always, "it", (auto& key), map.upper_bound(key))
TABLEFUZZ_ROW(upper_bound_const, reported, always, "it", (auto& key), map.upper_bound(key))
TABLEFUZZ_ROW(upper_bound_transparent, ignored, always, "it", (auto& view), map.upper_bound(view))
TABLEFUZZ_ROW(bucket, reported, always, "slot", (auto& key), map.bucket(key))
TABLEFUZZ_ROW(bucket_heterogeneous, ignored, always, "slot", (auto& view), map.bucket(view))
TABLEFUZZ_ROW(bucket_begin, unless_template, always, "it", (auto& slot), map.begin(slot))
TABLEFUZZ_ROW(bucket_end, unless_template, never, "", (auto& slot), map.end(slot))
TABLEFUZZ_ROW(bucket_size, reported, never, "", (auto& slot), map.bucket_size(slot))

// Lookups that only find an iterator for a later call.
TABLEFUZZ_ROW(locate, ignored, if_used, "it", (auto& key), map.find(key))
TABLEFUZZ_ROW(locate_begin, ignored, if_used, "it", (), map.begin())
TABLEFUZZ_ROW(locate_end, ignored, if_used, "it", (), map.end())
TABLEFUZZ_ROW(locate_bound, reported, if_used, "it", (auto& key), map.lower_bound(key))

// Insertions.
TABLEFUZZ_ROW(index, reported, always, "&got", (auto& key), map[key])
TABLEFUZZ_ROW(index_moved, reported, always, "&got", (auto& key), map[std::move(key)])
TABLEFUZZ_ROW(assign, reported, always, "", (auto& key, auto& value), map[key] = std::move(value))
TABLEFUZZ_ROW(assign_moved, reported, always, "", (auto& key, auto& value), map[std::move(key)] = std::move(value))
TABLEFUZZ_ROW(insert, unless_template, always, "result", (auto& item), map.insert(item))
TABLEFUZZ_ROW(insert_const, unless_template, always, "result", (auto& item), map.insert(std::as_const(item)))
TABLEFUZZ_ROW(insert_moved, unless_template, always, "result", (auto& item), map.insert(std::move(item)))
TABLEFUZZ_ROW(insert_hinted, unless_template, always, "result", (auto& it, auto& item), map.insert(it, item))
TABLEFUZZ_ROW(insert_hinted_const, unless_template, always, "result", (auto& it, auto& item), map.insert(it, std::as_const(item)))
TABLEFUZZ_ROW(insert_hinted_moved, unless_template, always, "result", (auto& it, auto& item), map.insert(it, std::move(item)))
TABLEFUZZ_ROW(emplace, reported, always, "result", (auto& key, auto& value), map.emplace(key, value))
TABLEFUZZ_ROW(emplace_moved, reported, always, "result", (auto& key, auto& value), map.emplace(std::move(key), std::move(value)))
TABLEFUZZ_ROW(emplace_hinted, reported, always, "result", (auto& it, auto& key, auto& value), map.emplace_hint(it, key, value))
TABLEFUZZ_ROW(emplace_hinted_moved, reported, always, "result", (auto& it, auto& key, auto& value), map.emplace_hint(it, std::move(key), std::move(value)))
TABLEFUZZ_ROW(emplace_key, reported, always, "result", (auto& key), map.emplace(key))
TABLEFUZZ_ROW(emplace_key_moved, reported, always, "result", (auto& key), map.emplace(std::move(key)))
TABLEFUZZ_ROW(emplace_key_hinted, reported, always, "result", (auto& it, auto& key), map.emplace_hint(it, key))
TABLEFUZZ_ROW(emplace_key_hinted_moved, reported, always, "result", (auto& it, auto& key), map.emplace_hint(it, std::move(key)))
TABLEFUZZ_ROW(try_emplace, reported, always, "result", (auto& key, auto& value), map.try_emplace(key, value))
TABLEFUZZ_ROW(try_emplace_moved, reported, always, "result", (auto& key, auto& value), map.try_emplace(std::move(key), std::move(value)))
TABLEFUZZ_ROW(try_emplace_hinted, unless_template, always, "result", (auto& it, auto& key, auto& value), map.try_emplace(it, key, value))
TABLEFUZZ_ROW(try_emplace_hinted_moved, unless_template, always, "result", (auto& it, auto& key, auto& value), map.try_emplace(it, std::move(key), std::move(value)))
TABLEFUZZ_ROW(insert_or_assign, reported, always, "result", (auto& key, auto& value), map.insert_or_assign(key, value))
TABLEFUZZ_ROW(insert_or_assign_moved, reported, always, "result", (auto& key, auto& value), map.insert_or_assign(std::move(key), std::move(value)))
TABLEFUZZ_ROW(insert_or_assign_hinted, unless_template, always, "result", (auto& it, auto& key, auto& value), map.insert_or_assign(it, key, value))
TABLEFUZZ_ROW(insert_or_assign_hinted_moved, unless_template, always, "result", (auto& it, auto& key, auto& value), map.insert_or_assign(it, std::move(key), std::move(value)))
TABLEFUZZ_ROW(insert_two, unless_template, always, "result", (auto& key, auto& value), map.insert(std::move(key), std::move(value)))
TABLEFUZZ_ROW(insert_list, unless_template, always, "", (auto& items), map.insert(items))
TABLEFUZZ_ROW(insert_range, unless_generic, always, "", (auto& other), map.insert(other.begin(), other.end()))
TABLEFUZZ_ROW(insert_ranged, unless_template, always, "", (auto& other), map.insert_range(other))
TABLEFUZZ_ROW(insert_node, unless_template, always, "result", (auto& node), map.insert(std::move(node)))
TABLEFUZZ_ROW(insert_node_hinted, unless_template, always, "result", (auto& it, auto& node), map.insert(it, std::move(node)))

// Insertions that are given a key of another type, and make their own key of it.
TABLEFUZZ_ROW(index_heterogeneous, ignored, always, "&got", (auto& view), map[view])
TABLEFUZZ_ROW(insert_heterogeneous, ignored, always, "result", (auto& view), map.insert(view))
TABLEFUZZ_ROW(try_emplace_heterogeneous, ignored, always, "result", (auto& view, auto& value), map.try_emplace(view, std::move(value)))
TABLEFUZZ_ROW(insert_or_assign_heterogeneous, ignored, always, "result", (auto& view, auto& value), map.insert_or_assign(view, std::move(value)))

// Erasures.
TABLEFUZZ_ROW(erase, reported, always, "n", (auto& key), map.erase(key))
TABLEFUZZ_ROW(remove, unless_template, always, "n", (auto& key), map.remove(key))
TABLEFUZZ_ROW(erase_transparent, ignored, always, "n", (auto& view), map.erase(view))
TABLEFUZZ_ROW(erase_at, unless_template, always, "after", (auto& it), map.erase(it))
TABLEFUZZ_ROW(erase_at_const, unless_template, always, "after", (auto& it), map.erase(it))
TABLEFUZZ_ROW(erase_range, unless_template, always, "after", (auto& it, auto& to), map.erase(it, to))
TABLEFUZZ_ROW(erase_if_free, reported, always, "n", (auto& chosen), erase_if(map, chosen))
TABLEFUZZ_ROW(erase_if_member, unless_template, always, "n", (auto& chosen), map.erase_if(chosen))
TABLEFUZZ_ROW(extract, reported, always, "node", (auto& key), map.extract(key))
TABLEFUZZ_ROW(extract_heterogeneous, ignored, always, "node", (auto& view), map.extract(view))
TABLEFUZZ_ROW(extract_at, unless_template, always, "node", (auto& it), map.extract(it))

// Iteration.
TABLEFUZZ_ROW(begin_const, reported, never, "", (), map.begin())
TABLEFUZZ_ROW(cbegin, reported, never, "", (), map.cbegin())
TABLEFUZZ_ROW(cend, reported, never, "", (), map.cend())
TABLEFUZZ_ROW(rbegin, reported, never, "", (), map.rbegin())
TABLEFUZZ_ROW(rend, reported, never, "", (), map.rend())
TABLEFUZZ_ROW(postfix, reported, never, "", (auto& it), it++)
TABLEFUZZ_ROW(arrow, reported, never, "", (auto& it), it.operator->() == std::addressof(*it))
TABLEFUZZ_ROW(decrement, ignored, never, "", (auto& it), --it)
TABLEFUZZ_ROW(items, reported, always, "&entries", (), map.items())

// What holds of random-access iterators, where `to` is `steps` increments after `it`.
TABLEFUZZ_ROW(plus, ignored, never, "", (auto& it, auto& to, auto& steps), it + steps == to && to + -steps == it)
TABLEFUZZ_ROW(plus_swapped, ignored, never, "", (auto& it, auto& to, auto& steps), steps + it == to)
TABLEFUZZ_ROW(minus, ignored, never, "", (auto& it, auto& to, auto& steps), to - steps == it && it - -steps == to)
TABLEFUZZ_ROW(in_place, ignored, never, "", (auto& it, auto& to, auto& steps), (it += steps, it == to) && (it -= steps, to - it == steps))
TABLEFUZZ_ROW(distance, ignored, never, "", (auto& it, auto& to, auto& steps), to - it == steps && it - to == -steps)
TABLEFUZZ_ROW(less, ignored, never, "", (auto& it, auto& to, auto& steps), (it < to) == (steps != 0) && !(to < it))
TABLEFUZZ_ROW(other_orders, ignored, never, "", (auto& it, auto& to, auto& steps), (to > it) == (steps != 0) && !(it > to) && it <= to && to >= it && (to <= it) == (steps == 0) && (it >= to) == (steps == 0))
TABLEFUZZ_ROW(subscript, ignored, never, "", (auto& it, auto& to, auto& steps), to == map.end() || std::addressof(it[steps]) == std::addressof(*to))

// Observers.
TABLEFUZZ_ROW(size, reported, always, "n", (), map.size())
TABLEFUZZ_ROW(max_size, reported, never, "", (), map.max_size())
TABLEFUZZ_ROW(empty, reported, never, "", (), map.empty())
TABLEFUZZ_ROW(bucket_count, reported, never, "", (), map.bucket_count())
TABLEFUZZ_ROW(load_factor, reported, never, "", (), map.load_factor())
TABLEFUZZ_ROW(max_load_factor, reported, never, "", (), map.max_load_factor())
TABLEFUZZ_ROW(hash_function, reported, never, "", (), map.hash_function())
TABLEFUZZ_ROW(key_eq, reported, never, "", (), map.key_eq())
TABLEFUZZ_ROW(key_comp, reported, never, "", (), map.key_comp())
TABLEFUZZ_ROW(get_allocator, reported, never, "", (), map.get_allocator())

// Calls on the whole table.
TABLEFUZZ_ROW(clear, reported, always, "", (), map.clear())
TABLEFUZZ_ROW(reserve, reported, always, "", (std::size_t count), map.reserve(count))
TABLEFUZZ_ROW(rehash, reported, always, "", (std::size_t count), map.rehash(count))
TABLEFUZZ_ROW(set_max_load_factor, reported, always, "", (float count), map.max_load_factor(count / 100.0F))
TABLEFUZZ_ROW(shrink_to_fit, reported, always, "", (), map.shrink_to_fit())
TABLEFUZZ_ROW(set_empty_key, reported, always, "", (auto& key), map.set_empty_key(key))
TABLEFUZZ_ROW(set_deleted_key, reported, always, "", (auto& key), map.set_deleted_key(key))
TABLEFUZZ_ROW(maintain, ignored, always, "", (auto& count), tablefuzz_maintain(map, count))
TABLEFUZZ_ROW(save, ignored, always, "", (auto& bytes), tablefuzz_save(map, bytes))
TABLEFUZZ_ROW(load, ignored, always, "", (auto& bytes), tablefuzz_load(map, bytes))

// Calls on two tables, and assignment.
TABLEFUZZ_ROW(copy, unless_template, always, "", (auto& other), map = std::as_const(other))
TABLEFUZZ_ROW(move, unless_template, always, "", (auto& other), map = std::move(other))
TABLEFUZZ_ROW(list_assign, unless_template, always, "", (auto& items), map = items)
TABLEFUZZ_ROW(swap, reported, always, "", (auto& other), map.swap(other))
TABLEFUZZ_ROW(swap_free, reported, always, "", (auto& other), std::ranges::swap(map, other))
TABLEFUZZ_ROW(merge, reported, always, "", (auto& other), map.merge(other))
TABLEFUZZ_ROW(merge_moved, unless_template, always, "", (auto& other), map.merge(std::move(other)))
TABLEFUZZ_ROW(equal, reported, always, "same", (auto& other), map == other)
TABLEFUZZ_ROW(unequal, reported, never, "", (auto& other), map != other)

// Constructors. Each makes another map of the type of `map`.
TABLEFUZZ_ROW(copy_new, unless_template, always, "", (auto& other), new Map(std::as_const(other)))
TABLEFUZZ_ROW(copy_new_allocator, unless_template, always, "", (auto& other, auto& allocator), new Map(std::as_const(other), allocator))
TABLEFUZZ_ROW(move_new, unless_template, always, "", (auto& other), new Map(std::move(other)))
TABLEFUZZ_ROW(move_new_allocator, unless_template, always, "", (auto& other, auto& allocator), new Map(std::move(other), allocator))
TABLEFUZZ_ROW(range_new, unless_generic, always, "", (auto& other), new Map(other.begin(), other.end()))
TABLEFUZZ_ROW(range_new_functors, unless_generic, always, "", (auto& other, std::size_t count, auto& hash, auto& equal, auto& allocator), new Map(other.begin(), other.end(), count, hash, equal, allocator))
#ifdef __cpp_lib_containers_ranges
TABLEFUZZ_ROW(range_new_tagged, unless_template, always, "", (auto& other), new Map(std::from_range, other))
#endif
TABLEFUZZ_ROW(buckets_new, unless_template, always, "", (std::size_t count), new Map(count))
TABLEFUZZ_ROW(list_new, unless_template, always, "", (auto& items), new Map(items))
