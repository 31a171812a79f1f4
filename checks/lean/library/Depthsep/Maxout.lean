import Depthsep.Pieces
/-! The largest of some lines has fewer breakpoints than there are lines. -/
namespace Depthsep
open Classical
variable {K : Type} [OrderedField K] {f : K → K}

/-- `f` is the largest of the lines, which are slopes with intercepts. -/
def IsLargest (f : K → K) (lines : List (K × K)) : Prop :=
  ∀ x, (∃ l ∈ lines, f x = l.1 * x + l.2) ∧ ∀ l ∈ lines, l.1 * x + l.2 ≤ f x

theorem exists_largest {lines : List (K × K)} (some : lines ≠ []) : ∃ f : K → K, IsLargest f lines :=
  axiomOfChoice (r := fun x y => (∃ l ∈ lines, y = l.1 * x + l.2) ∧ ∀ l ∈ lines, l.1 * x + l.2 ≤ y) fun x => by
    obtain ⟨_, listed, most⟩ := exists_greatest (L := lines.map fun l => l.1 * x + l.2) (by simpa)
    obtain ⟨l, mem, rfl⟩ := List.mem_map.1 listed
    exact ⟨_, ⟨l, mem, rfl⟩, List.forall_mem_map.1 most⟩

/-- A line at least as steep as all the others is above them all from some point on, or never. -/
theorem overtakes (top : K × K) (lines : List (K × K)) (steep : ∀ l ∈ lines, l.1 ≤ top.1) :
    (∃ l ∈ lines, ∀ x, top.1 * x + top.2 ≤ l.1 * x + l.2) ∨
    (∀ x, ∀ l ∈ lines, l.1 * x + l.2 ≤ top.1 * x + top.2) ∨
    ∃ z, (∀ x, z ≤ x → ∀ l ∈ lines, l.1 * x + l.2 ≤ top.1 * x + top.2) ∧
      ∃ l ∈ lines, ∀ x, x ≤ z → top.1 * x + top.2 ≤ l.1 * x + l.2 := by
  induction lines with
  | nil => simp
  | cons l lines ih =>
    obtain ⟨le, steep⟩ := List.forall_mem_cons.1 steep
    simp only [List.forall_mem_cons]
    have kept {Q : K × K → Prop} : (∃ m ∈ lines, Q m) → ∃ m ∈ l :: lines, Q m :=
      .imp fun _ => And.imp_left (List.mem_cons_of_mem _)
    rcases ih steep with never | rest
    · exact .inl (kept never)
    clear ih steep
    by_cases parallel : l.1 = top.1
    · by_cases top.2 ≤ l.2
      · exact .inl ⟨l, List.mem_cons_self, fun x => by rw [parallel]; grind only⟩
      have under (x : K) : l.1 * x + l.2 ≤ top.1 * x + top.2 := by rw [parallel]; clear rest; grind only
      exact .inr (rest.imp (fun h x => ⟨under x, h x⟩) (.imp fun _ h => ⟨fun x r => ⟨under x, h.1 x r⟩, kept h.2⟩))
    obtain ⟨y, meet⟩ : ∃ y, l.2 = top.2 + (top.1 - l.1) * y := ⟨(l.2 - top.2) / (top.1 - l.1), by clear rest; grind only⟩
    have right (x) (h : y ≤ x) : l.1 * x + l.2 ≤ top.1 * x + top.2 := by
      have := @mul_nonneg K _ (top.1 - l.1) (x - y); rw [meet]; clear rest meet; grind only
    have left (x) (h : x ≤ y) : top.1 * x + top.2 ≤ l.1 * x + l.2 := by
      have := @mul_nonneg K _ (top.1 - l.1) (y - x); rw [meet]; clear rest meet right; grind only
    rcases rest with always | ⟨z, later, before⟩
    · exact .inr (.inr ⟨y, fun x h => ⟨right x h, always x⟩, l, List.mem_cons_self, left⟩)
    rcases Std.le_total (a := y) (b := z) with le | le
    · exact .inr (.inr ⟨z, fun x h => ⟨right x (Std.le_trans le h), later x h⟩, kept before⟩)
    · exact .inr (.inr ⟨y, fun x h => ⟨right x h, later x (Std.le_trans le h)⟩, l, List.mem_cons_self, left⟩)

theorem IsLargest.breaks (n : Nat) : ∀ {f : K → K} {lines}, IsLargest f lines → lines.length = n + 1 →
    ∃ B : List K, B.length ≤ n ∧ Breaks B f := by
  induction n with
  | zero =>
    intro f lines h length
    obtain ⟨l, rfl⟩ := List.length_eq_one_iff.1 length
    exact ⟨[], Nat.le_refl _, fun _ _ _ => ⟨l.1, l.2, fun x _ _ => by simpa using (h x).1⟩⟩
  | succ n ih =>
    intro f lines h length
    obtain ⟨_, listed, steep⟩ := exists_greatest (L := lines.map (·.1)) (by rintro e; simp_all)
    obtain ⟨top, mem, rfl⟩ := List.mem_map.1 listed
    obtain ⟨front, back, parts⟩ := List.append_of_mem mem
    have fewer : (front ++ back).length = n + 1 := by simp [parts] at length ⊢; omega
    have members (l) : l ∈ lines ↔ l = top ∨ l ∈ front ++ back := by simp [parts, or_left_comm]
    generalize front ++ back = rest at fewer members
    obtain ⟨g, others⟩ := exists_largest (lines := rest) (by rintro rfl; simp at fewer)
    obtain ⟨B, short, breaks⟩ := ih others fewer
    have onTop (x) (all : ∀ l ∈ rest, l.1 * x + l.2 ≤ top.1 * x + top.2) : f x = top.1 * x + top.2 :=
      let ⟨⟨l, hl, same⟩, most⟩ := h x
      ((members l).1 hl).elim (· ▸ same) fun hl => Std.le_antisymm (same ▸ all l hl) (most top mem)
    have under (x l) (hl : l ∈ rest) (le : top.1 * x + top.2 ≤ l.1 * x + l.2) : f x = g x := by
      obtain ⟨⟨m, hm, same⟩, most⟩ := h x
      obtain ⟨⟨k, hk, alike⟩, best⟩ := others x
      refine Std.le_antisymm (same ▸ ?_) (alike ▸ most k ((members k).2 (.inr hk)))
      exact ((members m).1 hm).elim (· ▸ Std.le_trans le (best l hl)) (best m)
    rcases overtakes top rest fun l hl => steep _ (List.mem_map_of_mem ((members l).2 (.inr hl)))
      with ⟨l, hl, never⟩ | always | ⟨z, later, l, hl, before⟩
    · exact ⟨B, by omega, breaks.congr fun x => under x l hl (never x)⟩
    · exact ⟨[], by simp, fun _ _ _ => ⟨_, _, fun x _ _ => onTop x (always x)⟩⟩
    refine ⟨z :: B, by simpa, fun u v free => ?_⟩
    obtain ⟨right | left, free⟩ := List.forall_mem_cons.1 free
    · exact ⟨_, _, fun x h _ => onTop x (later x (Std.le_trans right h))⟩
    · exact (breaks u v free).congr fun x _ h => under x l hl (before x (Std.le_trans h left))

theorem breaks_largest (rank : Nat) {g : Nat → K → K} (each : ∀ r, ∃ a b, ∀ x, g r x = a * x + b) :
    ∃ B : List K, B.length ≤ rank - 1 ∧ Breaks B fun x => (Activation.maxout rank).apply fun r => g r x := by
  obtain ⟨line, same⟩ := axiomOfChoice (r := fun r (l : K × K) => ∀ x, g r x = l.1 * x + l.2)
    fun r => let ⟨a, b, h⟩ := each r; ⟨(a, b), h⟩
  refine IsLargest.breaks (lines := (List.range (rank - 1 + 1)).map line) _ (fun x => ?_) (by simp)
  have fold (ranks : List Nat) : let y := ranks.foldr (fun r => maximum (g r x)) (g 0 x)
      (∃ r ∈ 0 :: ranks, y = g r x) ∧ ∀ r ∈ 0 :: ranks, g r x ≤ y := by
    clear same each
    induction ranks <;> simp_all <;> grind [maximum]
  have members (r) : r ∈ 0 :: List.range rank ↔ r ∈ List.range (rank - 1 + 1) := by simp; omega
  obtain ⟨⟨r, mem, value⟩, most⟩ := fold (List.range rank)
  exact ⟨⟨_, List.mem_map_of_mem ((members r).1 mem), value.trans (same r x)⟩,
    List.forall_mem_map.2 fun r mem => same r x ▸ most r ((members r).2 mem)⟩

/-- On each piece of its pre-activations, a maxout neuron is the largest of some lines. -/
theorem breaks_maxout {B : List K} (rank : Nat) {g : Nat → K → K} (each : ∀ r, Breaks B (g r)) :
    ∃ Z : List K, Z.length ≤ (rank - 1) * (B.length + 1) ∧
      Breaks (Z ++ B) fun x => (Activation.maxout rank).apply fun r => g r x := by
  obtain ⟨Z, short, good⟩ := cut_each_piece (AffineOn fun x => (Activation.maxout rank).apply fun r => g r x)
    ((rank - 1 : Nat) : K) B (fun _ => True) fun S _ free => by
      obtain ⟨s, slopes⟩ := axiomOfChoice fun r => (each r).line_on free
      obtain ⟨t, line⟩ := axiomOfChoice slopes
      obtain ⟨Z, short, breaks⟩ := breaks_largest rank (g := fun r x => s r * x + t r) fun r => ⟨_, _, fun _ => rfl⟩
      exact ⟨Z, cast_le.2 short, fun u v hu hv free _ => (breaks u v free).congr fun x l r => by
        simp only [fun n => line n u v x hu hv l r]⟩
  refine ⟨Z, (cast_le (K := K)).1 (by rwa [cast_mul, cast_succ]), fun u v free => ?_⟩
  exact if lt : u < v then good u v trivial trivial free lt else affineOn_of_le (Std.not_lt.1 lt)

end Depthsep
