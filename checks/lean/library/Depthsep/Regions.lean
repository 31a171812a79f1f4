import Depthsep.Cuts
/-! Upper bounds on the regions of networks with several inputs, layer by layer. -/
namespace Depthsep
open Classical
variable {K : Type} [OrderedField K] {n r m width chain : Nat} {kind : Kind} {σ : Activation}
  {l : Layer} {L : List Layer} {p q : K}

/-- Where its inputs span `r` dimensions, the layer cuts a convex set into at most `p` parts. -/
def Cuts (kind : Kind) (σ : Activation) (l : Layer) (r : Nat) (p : K) : Prop :=
  ∃ count : Nat, count ≤ p ∧ CutsInto K kind σ l r count

theorem Cuts.mono (h : Cuts kind σ l r p) (le : p ≤ q) : Cuts kind σ l r q :=
  Exists.imp (fun _ h => ⟨Std.le_trans h.1 le, h.2⟩) h

theorem Cuts.min (first : Cuts kind σ l r p) (second : Cuts kind σ l r q) :
    Cuts kind σ l r (minimum p q) := by
  unfold minimum
  split <;> assumption

theorem cuts_patterns (base : Nat) (single : σ.single) (count : σ.bends + 1 = base) :
    Cuts kind σ ⟨width, chain⟩ r ((base : K) ^ width) :=
  ⟨_, by rw [count, cast_pow]; exact Std.le_refl _, cutsInto_patterns single⟩

/-! The next three theorems let `m` be any bound on a layer's hyperplanes. -/

theorem cuts_plain (bends : Nat) (single : σ.single) (count : σ.bends = bends)
    (plain : kind ≠ .dense ∧ (kind = .linked → chain = 1)) (few : (bends : K) * width ≤ m) :
    Cuts kind σ ⟨width, chain⟩ r (binomialSum m r : K) :=
  ⟨_, cast_le.2 (binomialSum_mono ((cast_le (K := K)).1 (by rwa [count, cast_mul]))),
    cutsInto_plain single plain⟩

theorem cuts_linked (K : Type) [OrderedField K] (width chain r m : Nat) (few : ((width : K) * (chain + 1) -
      (width % chain : Nat) * (chain - (width % chain : Nat) : K)) / 2 ≤ m) :
    Cuts .linked .relu ⟨width, chain⟩ r (binomialSum m r : K) :=
  ⟨_, cast_le.2 (binomialSum_mono ((cast_le (K := K)).1 (by rwa [chainForms_eq]))), cutsInto_chains⟩

theorem cuts_dense (base : Nat) (single : σ.single) (count : σ.bends + 1 = base) (some : 0 < r)
    (few : (base : K) ^ width ≤ m + 1) : Cuts kind σ ⟨width, chain⟩ r (binomialSum m r : K) :=
  (cuts_patterns base single count).mono
    (Std.le_trans few (cast_succ (K := K) m ▸ cast_le.2 (lt_binomialSum m some)))

/-- The same for a whole network: on each part, the output is affine and the ReLUs do not switch. -/
def Splits (kind : Kind) (σ : Activation) (L : List Layer) (r : Nat) (p : K) : Prop :=
  ∃ count : Nat, count ≤ p ∧
    ∀ n (basis inputs hidden : List ((Fin n → K) → K)) f R, Chart r basis → Convex R →
    (∀ s ∈ inputs, Spanned basis R s) → Network kind σ L inputs hidden f →
    Cover R count fun P => Spanned (coordinates n) P f ∧ (σ = .relu → ∀ h ∈ hidden, OneSide P h)

theorem Splits.mono (h : Splits kind σ L r p) (le : p ≤ q) : Splits kind σ L r q :=
  Exists.imp (fun _ h => ⟨Std.le_trans h.1 le, h.2⟩) h

theorem Splits.nil : Splits kind σ [] r (1 : K) := by
  refine ⟨1, cast_one (K := K) ▸ Std.le_refl _, ?_⟩
  rintro n basis inputs _ f R chart convex spanned ⟨rfl, output⟩
  exact .one convex
    ⟨(output.spanned.trans spanned).trans fun s hs => (chart.affine s hs).spanned, fun _ => nofun⟩

theorem HandsOn.mixes {X : Type} {inputs neurons next : List (X → K)}
    (h : HandsOn kind inputs neurons next) : ∀ s ∈ next, Affine (neurons ++ inputs) s := by
  cases kind
  case residual =>
    obtain ⟨mixes, _, affine, rfl⟩ := h
    rw [← List.map_uncurry_zip_eq_zipWith]
    refine List.forall_mem_map.2 fun ⟨s, mix⟩ mem => ?_
    obtain ⟨old, new⟩ := List.of_mem_zip mem
    exact (Affine.add 1 (List.mem_append_right _ old)
      ((affine mix new).mono fun _ => List.mem_append_left _)).congr fun x => by simp; grind
  all_goals cases h; exact fun s hs => .source (by simp_all)

/-- The later layers cut each part that the first has made. They see no more dimensions than it
does, nor more than its width if nothing goes round it. -/
theorem Splits.cons_of_rank {rank : Nat} (first : Cuts kind σ l r p) (rest : Splits kind σ L rank q)
    (enough : r ≤ rank ∨ kind ≠ .residual ∧ kind ≠ .densenet ∧ l.width ≤ rank) :
    Splits kind σ (l :: L) r (p * q) := by
  obtain ⟨a, ha, first⟩ := first
  obtain ⟨b, hb, rest⟩ := rest
  refine ⟨a * b, cast_mul (K := K) a b ▸
    mul_le_mul ha hb (cast_nonneg a) (Std.le_trans (cast_nonneg b) hb), ?_⟩
  rintro n basis inputs _ f R chart convex spanned
    ⟨neurons, next, later, layer, width, hands, network, rfl⟩
  refine (first n basis inputs neurons R chart convex spanned layer width).refine
    fun P convex part steady => ?_
  obtain ⟨basis', chart', spanned'⟩ : ∃ basis', Chart rank basis' ∧ ∀ s ∈ next, Spanned basis' P s := by
    rcases enough with same | ⟨noStream, noSkip, narrow⟩
    · exact ⟨basis, ⟨Nat.le_trans chart.rank same, chart.affine⟩, fun s hs =>
        (hands.mixes s hs).spanned.trans <| List.forall_mem_append.2
          ⟨fun h mem => (steady h mem).1, fun h mem => (spanned h mem).on part⟩⟩
    obtain rfl : next = neurons := by cases kind <;> first | exact hands | contradiction
    obtain ⟨form, follows⟩ := axiomOfChoice fun h : {h // h ∈ next} => (steady h.1 h.2).1
    exact ⟨next.attach.map form,
      ⟨by simpa [width], List.forall_mem_map.2 fun h _ => (follows h).1.trans chart.affine⟩,
      fun s hs => ⟨_, .source (List.mem_map_of_mem (List.mem_attach _ ⟨s, hs⟩)), (follows ⟨s, hs⟩).2⟩⟩
  exact (rest n basis' next later f P chart' convex spanned' network).imp fun Q part ⟨output, sides⟩ =>
    ⟨output, fun relu => List.forall_mem_append.2
      ⟨fun h mem => ((steady h mem).2 relu).on part, sides relu⟩⟩

theorem Splits.cons (first : Cuts kind σ l r p) (rest : Splits kind σ L r q) :
    Splits kind σ (l :: L) r (p * q) := rest.cons_of_rank first (.inl (Nat.le_refl r))

theorem Splits.narrow (first : Cuts kind σ l r p) (rest : Splits kind σ L (min r l.width) q)
    (plain : kind ≠ .residual ∧ kind ≠ .densenet) : Splits kind σ (l :: L) r (p * q) :=
  rest.cons_of_rank first <| (Nat.le_total r l.width).imp (by omega) fun _ => ⟨plain.1, plain.2, by omega⟩

/-- Two ways to write one list of layers are the same. -/
macro "rebracket" : tactic => `(tactic| first
  | (simp only [List.append_assoc, List.cons_append, List.nil_append, List.append_nil]; done)
  | rfl)

theorem Splits.relist (h : Splits kind σ L r p) (M : List Layer) (same : L = M) :
    Splits kind σ M r p := same ▸ h

theorem Splits.repeated (k : Nat) {layer : Nat → Layer} {factor : Nat → K}
    (each : ∀ i < k, Cuts kind σ (layer i) r (factor i)) (rest : Splits kind σ L r q) :
    Splits kind σ (layers k layer ++ L) r (prod k factor * q) := by
  induction k generalizing L q with
  | zero => exact rest.mono (by simp only [prod]; grind)
  | succ k ih =>
    rw [layers_succ, List.append_assoc]
    exact (ih (fun i _ => each i (by omega)) (rest.cons (each k (by omega)))).mono
      (by simp only [prod]; grind)

theorem Splits.cover {hidden f} (h : Splits kind σ L n p)
    (network : Network kind σ L (coordinates (K := K) n) hidden f) :
    ∃ count : Nat, count ≤ p ∧ Cover (fun _ => True) count fun P =>
      Spanned (coordinates n) P f ∧ (σ = .relu → ∀ h ∈ hidden, OneSide P h) :=
  Exists.imp (fun _ h => ⟨h.1, h.2 n (coordinates n) _ hidden f _
    ⟨by simp [coordinates], fun _ => .source⟩ (fun _ _ _ _ _ _ _ => trivial)
    (fun _ hs => (Affine.source hs).spanned) network⟩) h

/-- Points of different patterns lie in different parts. -/
theorem Splits.regions (h : Splits kind .relu L n p) : RegionsAtMost ⟨kind, .relu, L⟩ n p := by
  intro hidden f points network ⟨differ, _⟩
  obtain ⟨count, le, parts, few, all, good⟩ := h.cover network
  have := differ.length_le_of_subset
    (l₂ := parts.map fun P => hidden.map fun h => decide (∀ x, P x → 0 < h x))
    fun _ mem => by
      obtain ⟨x, _, rfl⟩ := List.mem_map.1 mem
      obtain ⟨P, mem, inside⟩ := all x trivial
      refine List.mem_map.2 ⟨P, mem, List.map_congr_left fun h neuron => decide_eq_decide.2 ?_⟩
      exact ⟨(· x inside), fun above => ((good P mem).2.2.2 rfl h neuron).resolve_right
        fun off => Std.not_lt.2 (off x inside) above⟩
  simp only [List.length_map] at this
  exact Std.le_trans (cast_le.2 (Nat.le_trans this few)) le

theorem Splits.linearRegions (h : Splits kind σ L n p) : LinearRegionsAtMost ⟨kind, σ, L⟩ n p := by
  intro hidden f network
  obtain ⟨count, le, parts, few, all, good⟩ := h.cover network
  exact ⟨parts, ⟨fun x => all x trivial, fun P mem =>
    ⟨fun x y hx hy => .single ((good P mem).1 x y hx hy), (good P mem).2.2.1⟩⟩,
    Std.le_trans (cast_le.2 few) le⟩

variable {A : Architecture}

theorem RegionsAtMost.mono (h : RegionsAtMost A n p) (le : p ≤ q) : RegionsAtMost A n q :=
  fun hidden f points network inside => Std.le_trans (h hidden f points network inside) le

theorem LinearRegionsAtMost.mono (h : LinearRegionsAtMost A n p) (le : p ≤ q) :
    LinearRegionsAtMost A n q :=
  fun hidden f network => (h hidden f network).imp fun _ h => ⟨h.1, Std.le_trans h.2 le⟩

theorem RegionsAttained.mono (h : RegionsAttained A n p) (le : q ≤ p) : RegionsAttained A n q :=
  let ⟨hidden, f, points, network, inside, many⟩ := h
  ⟨hidden, f, points, network, inside, Std.le_trans le many⟩

theorem LinearRegionsAttained.mono (h : LinearRegionsAttained A n p) (le : q ≤ p) :
    LinearRegionsAttained A n q :=
  let ⟨hidden, f, network, many⟩ := h
  ⟨hidden, f, network, fun regions linear => Std.le_trans le (many regions linear)⟩

theorem RegionsAttained.le (least : RegionsAttained A n p) (most : RegionsAtMost A n q) : p ≤ q :=
  let ⟨hidden, f, points, network, inside, many⟩ := least
  Std.le_trans many (most hidden f points network inside)

theorem LinearRegionsAttained.le (least : LinearRegionsAttained A n p)
    (most : LinearRegionsAtMost A n q) : p ≤ q :=
  let ⟨hidden, f, network, many⟩ := least
  let ⟨regions, linear, few⟩ := most hidden f network
  Std.le_trans (many regions linear) few

end Depthsep
