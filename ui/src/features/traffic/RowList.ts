import type { Failure } from "../../bindings/Failure";
import type { Query } from "../../bindings/Query";
import type { RowPage } from "../../bindings/RowPage";
import type { RowsRequest } from "../../bindings/RowsRequest";
import { singleFlight } from "../../lib/singleFlight";
import { endingAt } from "../../lib/view";
import {
  changed,
  covers,
  EMPTY_LIST,
  indexOf,
  isFollowing,
  isWatchingTop,
  type ListState,
  loaded,
  selectedRefs,
} from "./listState";
import { bottomFor, clampTop, isAtBottom, lastTop, mostInView, reveal, rowAt } from "./scrolling";

/** Rows loaded on each side of the viewport. The next page is fetched when a third are left. */
const OVERSCAN = 60;

/** As many rows as Rust gives in one page. */
export const MOST_SELECTED = 1000;

/**
 * The list's position and selection, and the one page of rows around them. Work that needs Rust
 * takes turns, so there is at most one request in flight and key presses keep their order.
 */
export class RowList {
  #state = EMPTY_LIST;
  /** The row from which Shift extends the selection. */
  #pivot: string | null = null;
  #query: () => Query = () => ({});
  #wanted: () => Query = this.#query;
  #turn: Promise<void> = Promise.resolve();
  readonly #listeners = new Set<() => void>();
  readonly #fetchRows: (request: RowsRequest) => Promise<RowPage>;

  constructor(fetchRows: (request: RowsRequest) => Promise<RowPage>) {
    this.#fetchRows = fetchRows;
  }

  readonly state = (): ListState => this.#state;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };

  /** Takes in new traffic, and loads the rows that scrolling has brought near. */
  readonly refresh = singleFlight(() => this.#inTurn(() => this.#reload()));

  /**
   * Switches to another query, keeping the selection if it is among the new matches. A query that
   * a later one overtakes while it waits is never run.
   */
  show(query: () => Query): Promise<void> {
    this.#wanted = query;
    return this.#inTurn(async () => {
      if (query !== this.#wanted) return;
      if (query === this.#query) return this.#reload();
      const { filter, sort = "time" } = query();
      const isRanked = sort !== "time";
      const isNewRanking = isRanked && sort !== this.#query().sort;
      this.#query = query;
      const { selected } = this.#state;
      const { total, anchor_index, filter_error } = await this.#locate(selected);
      const mistake = filter_error ? { ...filter_error, filter } : null;
      this.#set({ isRanked, mistake, unseen: 0, several: null });
      if (anchor_index !== null) return this.#loadAround(isNewRanking ? 0 : anchor_index, total);
      if (!isRanked) {
        const page = await this.#lastPage(total);
        // A row that the user chose meanwhile stays selected.
        return this.#showEnd(page, this.#state.selected === selected ? null : this.#state.selected);
      }
      this.deselect();
      await this.#loadAround(0, total);
    });
  }

  scrollTo(wanted: number): void {
    const top = clampTop(wanted, this.#state);
    this.#set({ top, isAtEnd: isAtBottom(top, this.#state) });
    if (!covers(this.#state, OVERSCAN / 3)) this.refresh();
  }

  /** Keeps the selected row in view if it was, as when the details open below it. */
  resize(height: number): void {
    const before = this.#state;
    const index = indexOf(before, before.selected);
    const wasInView =
      index !== null && index > before.top - 1 && index < bottomFor(before.top, before);
    this.#set({ height });
    if (wasInView) this.scrollTo(reveal(index, before.top, this.#state));
    else this.scrollTo(isFollowing(before) ? lastTop(this.#state) : before.top);
  }

  readonly select = (ref: string | null): void => {
    this.#pivot = ref;
    this.#set({ selected: ref, several: null });
  };

  /** Adds a row to the selection, or takes it out. */
  readonly toggle = (ref: string): void => {
    const several = new Set(selectedRefs(this.#state));
    if (!several.delete(ref) && several.size < MOST_SELECTED) several.add(ref);
    this.#pivot = ref;
    this.#set({ selected: several.has(ref) ? ref : ([...several].at(-1) ?? null), several });
  };

  /** Selects from the row that was last chosen to this one. */
  readonly extendTo = (ref: string): Promise<void> => this.#inTurn(() => this.#extendTo(ref));

  /** With a time, the list leaves out later rows and stays where it is. */
  pause(pausedAt: number | null): void {
    this.#set({ pausedAt });
    this.refresh();
  }

  readonly deselect = (): void => this.select(null);

  /** Drops the selection and follows new rows, or in a ranking its top. */
  follow(): void {
    this.deselect();
    if (this.#state.pausedAt !== null) this.pause(null);
    this.scrollTo(this.#state.isRanked ? 0 : lastTop(this.#state));
  }

  /** Moves the selection by so many rows. Without one, it starts at the edge of the viewport. */
  move(by: number): Promise<void> {
    return this.#inTurn(async () => this.select(await this.#step(by)));
  }

  /** Moves one end of the selection. */
  extend(by: number): Promise<void> {
    return this.#inTurn(async () => {
      const ref = await this.#step(by);
      if (ref !== null) await this.#extendTo(ref);
    });
  }

  /** Goes to another row, and leaves the selected ones as they are. */
  look(by: number): Promise<void> {
    return this.#inTurn(async () => {
      const several = new Set(selectedRefs(this.#state));
      this.#set({ selected: await this.#step(by), several });
    });
  }

  /**
   * Selects a row and scrolls to it, and ends a pause that hides it. One that this query leaves out
   * is only selected.
   */
  readonly jumpTo = (ref: string): Promise<void> =>
    this.#inTurn(async () => {
      this.select(ref);
      const index = indexOf(this.#state, ref);
      if (index !== null) return this.scrollTo(reveal(index, this.#state.top, this.#state));
      let found = await this.#locate(ref);
      if (found.anchor_index === null && this.#state.pausedAt !== null) {
        found = await this.#fetchRows({ offset: 0, limit: 0, anchor: ref, query: this.#query() });
        if (found.anchor_index !== null) this.pause(null);
      }
      if (found.anchor_index !== null) await this.#loadAround(found.anchor_index, found.total);
    });

  async #extendTo(ref: string): Promise<void> {
    const [from, to] = [await this.#find(this.#pivot), await this.#find(ref)];
    if (from === null || to === null) return this.select(ref);
    const limit = Math.min(Math.abs(to - from) + 1, MOST_SELECTED);
    const offset = to < from ? to : to + 1 - limit;
    const { rows } = await this.#fetch({ offset, limit });
    this.#set({ selected: ref, several: new Set(rows.map((row) => row.ref)) });
  }

  /** Scrolls to the row that lies so many rows from the selected one, and gives its ref. */
  async #step(by: number): Promise<string | null> {
    const from = await this.#find(this.#state.selected);
    const { total, top } = this.#state;
    if (total === 0) return null;
    const edge = by > 0 ? Math.ceil(top) : Math.floor(bottomFor(top, this.#state) + 0.01) - 1;
    const wanted = from !== null || !Number.isFinite(by) ? (from ?? 0) + by : edge;
    const index = Math.max(0, Math.min(total - 1, wanted));
    if (!rowAt(this.#state, index)) {
      const next = reveal(index, top, this.#state);
      this.#set({ ...loaded(await this.#page(next)), top: next, isAtEnd: false });
    }
    this.scrollTo(reveal(index, this.#state.top, this.#state));
    return rowAt(this.#state, index)?.ref ?? null;
  }

  async #loadAround(index: number, total: number): Promise<void> {
    const wanted = index - Math.floor(mostInView(this.#state) / 2);
    const page = loaded(await this.#page(clampTop(wanted, { ...this.#state, total })));
    const extent = { ...this.#state, ...page };
    const top = reveal(index, wanted, extent);
    this.#set({ ...page, top, isAtEnd: isAtBottom(top, extent) });
  }

  async #reload(): Promise<void> {
    if (!isFollowing(this.#state)) return this.#reloadInPlace();
    const page = await this.#lastPage(this.#state.total);
    // The user may have scrolled or selected meanwhile.
    if (isFollowing(this.#state)) this.#showEnd(page);
    else await this.#reloadInPlace();
  }

  /** Reloads so that the same rows stay in view, however many came or went above them. */
  async #reloadInPlace(): Promise<void> {
    const { top, offset, rows } = this.#state;
    const anchorIndex = Math.max(offset, Math.min(offset + rows.length - 1, Math.floor(top)));
    const page = await this.#page(top, rowAt(this.#state, anchorIndex)?.ref);
    const shift = isWatchingTop(this.#state) ? 0 : (page.anchor_index ?? anchorIndex) - anchorIndex;

    const fresh = { ...this.#state, ...loaded(page) };
    fresh.top = clampTop(fresh.top + shift, fresh);
    fresh.isAtEnd = isFollowing(fresh) || isAtBottom(fresh.top, fresh);
    fresh.unseen += Math.max(0, fresh.total - this.#state.total - shift);
    const missed = !covers(fresh, 0);
    // A page that the shift made miss would blank the list: keep the old rows until the next.
    this.#set(missed && shift !== 0 ? { ...fresh, rows, offset: offset + shift } : fresh);
    if (missed && fresh.top !== top) this.refresh();
  }

  #showEnd(page: RowPage, selected: string | null = null): void {
    // Under heavy traffic even the newest page is behind: rest on its last row, not on a blank.
    const end = Math.min(page.total, page.offset + page.rows.length);
    const top = lastTop({ ...this.#state, ...loaded(page), total: end });
    this.#set({ ...loaded(page), top, isAtEnd: true, selected });
    if (end < page.total && page.rows.length > 0) this.refresh();
  }

  async #lastPage(knownTotal: number): Promise<RowPage> {
    const pageAtEnd = (total: number): Promise<RowPage> =>
      this.#page(lastTop({ ...this.#state, total }));
    const page = await pageAtEnd(knownTotal);
    const isWhole = page.total >= knownTotal && page.offset + page.rows.length >= page.total;
    return isWhole ? page : pageAtEnd(page.total);
  }

  async #find(ref: string | null): Promise<number | null> {
    if (ref === null) return null;
    return indexOf(this.#state, ref) ?? (await this.#locate(ref)).anchor_index;
  }

  #locate(ref: string | null): Promise<RowPage> {
    return this.#fetch({ offset: 0, limit: 0, anchor: ref ?? undefined });
  }

  #page(top: number, anchor?: string): Promise<RowPage> {
    const offset = Math.max(0, Math.floor(top) - OVERSCAN);
    const limit = Math.ceil(mostInView(this.#state)) + 2 * OVERSCAN;
    return this.#fetch({ offset, limit, anchor });
  }

  #fetch(request: Omit<RowsRequest, "query">): Promise<RowPage> {
    return this.#fetchRows({ ...request, query: endingAt(this.#query(), this.#state.pausedAt) });
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    this.#turn = this.#turn.then(work).catch((error: Failure) => this.#set({ error }));
    return this.#turn;
  }

  #set(change: Partial<ListState>): void {
    this.#state = changed(this.#state, change);
    if (this.#state.selected === null) this.#pivot = null;
    for (const listener of this.#listeners) listener();
  }
}
