"""Every named law. A new one is one record here."""

from fractions import Fraction
from functools import reduce
from math import comb, factorial
from operator import add, mul

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.node import Node
from mdx_checks.core.operators import atoms, elementwise, indexing, matrix
from mdx_checks.core.operators.arithmetic import WHERE_DEFINED
from mdx_checks.core.operators.special_functions import BETA_FUNCTION, NORMAL_CDF
from mdx_checks.core.probability.algebra.quantity import Quantity
from mdx_checks.core.probability.laws.law_operators import BETA_CDF, CHOLESKY, GAMMA_CDF
from mdx_checks.core.probability.laws.record import Law, Parameter, Slopes, Tilted

Q = Quantity


def _steps(start: Q, count: int, step: int = 1) -> Q:
    """`start (start + step) …`, with `count` factors."""
    return reduce(mul, (start + k * step for k in range(count)), start.of(1))


def _from_falling(r: int, falling: list[Q]) -> Q:
    """The r-th moment, from the means of `x (x - 1) …` with 1 to r factors."""

    def stirling(k: int) -> int:
        signed: int = sum((-1) ** (k - j) * comb(k, j) * j**r for j in range(k + 1))
        return signed // factorial(k)

    return reduce(add, (stirling(k) * mean for k, mean in enumerate(falling, 1)))


def _moved(r: int, centre: Q, scale: Q, even: list[Q | int]) -> Q:
    """The r-th moment of `centre + scale · z`, for a symmetric `z` with these even moments."""
    terms = (comb(r, k) * centre ** (r - k) * scale**k * even[k // 2] for k in range(0, r + 1, 2))
    return reduce(add, terms)


def _pick(vector: Q, at: Q | Node) -> Q:
    return vector.apply(indexing.entry, at, 1)


def _sum(vector: Q) -> Q:
    return vector.apply(matrix.TOTAL)


def product_of_entries(vector: Q) -> Q:
    if vector.node.is_scalar:
        return vector
    at = indexing.counter(vector.node.graph, vector.node.shape[0])
    return Q(indexing.PRODUCT(at, vector.of(1).node, _pick(vector, at).node))


def _normal_density(x: Q, mean: Q, covariance: Q) -> Q:
    gap, pi = x - mean, x.of("pi")
    if gap.node.is_scalar:
        return (-(gap * gap) / (2 * covariance)).exp() / (2 * pi * covariance).sqrt()
    form = Q(matrix.chain(matrix.transpose(gap.node), matrix.INVERSE(covariance.node), gap.node))
    volume = (2 * pi * covariance).apply(matrix.DETERMINANT)
    return (-form / 2).exp() / volume.apply(WHERE_DEFINED, covariance.apply(CHOLESKY)).sqrt()


def bent(bump: Q, twist: Q) -> Q:
    return bump * (1 + twist * (1 - bump))


def _normal_bump(x: Q, _: Q, mean: Q, covariance: Q) -> Q:
    variance = covariance if covariance.node.is_scalar else covariance.apply(matrix.TRACE)
    gap = (x - mean) / variance.sqrt() - 1
    return (-_sum(gap * gap) / 2).exp()


def _gamma_tilt(slopes: Slopes, a: Q, b: Q) -> Tilted:
    shape, rate = a + (slopes.log or 0), b - (slopes.linear or 0)
    shape, rate = shape.where(shape.has_sign(1)), rate.where(rate.has_sign(1))
    mass = (b / rate) ** a
    if slopes.log:
        mass = mass * shape.gamma() / a.gamma() / rate**slopes.log
    return Tilted(mass, (shape, rate))


def _beta_tilt(slopes: Slopes, a: Q, b: Q) -> Tilted:
    first, second = a + (slopes.log or 0), b + (slopes.log_rest or 0)
    first, second = first.where(first.has_sign(1)), second.where(second.has_sign(1))
    return Tilted(first.apply(BETA_FUNCTION, second) / a.apply(BETA_FUNCTION, b), (first, second))


def _poisson_tilt(slopes: Slopes, rate: Q) -> Tilted:
    moved = rate * rate.of(slopes.linear or 0).exp()
    return Tilted((moved - rate).exp(), (moved,))


def _binomial_tilt(slopes: Slopes, n: Q, p: Q) -> Tilted:
    success = p * p.of(slopes.linear or 0).exp()
    return Tilted((1 - p + success) ** n, (n, success / (1 - p + success)))


def _student_moment(r: int, freedom: Q) -> Q:
    ratios = (freedom * (2 * k - 1) / (freedom - 2 * k) for k in range(1, r // 2 + 1))
    return reduce(mul, ratios, freedom.of(1 - r % 2)).where((freedom - r).has_sign(1))


def _student_below(x: Q, freedom: Q) -> Q:
    tail = (freedom / (freedom + x * x)).apply(BETA_CDF, freedom / 2, Fraction(1, 2)) / 2
    return x.has_sign(1).choose(1 - tail, tail)


def _laplace_below(x: Q, centre: Q, scale: Q) -> Q:
    z = (x - centre) / scale
    return z.has_sign(1).choose(1 - (-z).exp() / 2, z.exp() / 2)


def _category_sum(weights: Q, last: Q | None = None, power: int = 0) -> Q:
    at = Q(indexing.counter(weights.node.graph, weights.node.shape[0]))
    counted = (last - at).has_sign(0, 1) if last else at**power
    return at.apply(indexing.total, counted * _pick(weights, at))


def _urn_moment(positions: list[Node], alpha: Q) -> Q:
    """Pólya's urn: each ball that is drawn goes back with another of its colour."""
    factors = []
    for turn, at in enumerate(positions):
        repeats = (Q(indexing.kronecker_delta(at, other)) for other in positions[:turn])
        factors.append(reduce(add, repeats, _pick(alpha, at)) / (_sum(alpha) + turn))
    return reduce(mul, factors)


def _counts_moment(positions: list[Node], n: Q, weights: Q) -> Q:
    """A position either repeats an earlier trial, whose outcome it must match, or is a new one."""

    def onward(trials: list[Node], rest: list[Node]) -> Q:
        if not rest:
            return n.of(1)
        at = rest[0]
        new = (n - len(trials)) * _pick(weights, at) * onward([*trials, at], rest[1:])
        matches = [Q(indexing.kronecker_delta(at, trial)) for trial in trials]
        return new + reduce(add, matches) * onward(trials, rest[1:]) if trials else new

    return onward([], positions)


def _count(vector: Q) -> Q:
    return Q(atoms.size(vector.node.graph, dims.times(*vector.node.shape)))


NORMAL = Law(
    ("N", "Normal", "Norm", "Gaussian", "Gauss", "MVN"),
    (Parameter("mean"), Parameter("variance", "covariance")),
    density=_normal_density,
    of_arrays=True,
    below=lambda x, mean, variance: ((x - mean) / variance.sqrt()).apply(NORMAL_CDF),
    bump=_normal_bump,
    standard=lambda mean, variance: (mean, variance.sqrt()),
    symmetric=True,
    example=r"X \sim \mathcal{N}(0, \sigma^2), \quad \mathbb{E}[X^4] = 3 \sigma^4",
)
GAMMA = Law(
    ("Gamma", "Gam", "Ga"),
    (Parameter("shape", "positive"), Parameter("rate", "positive")),
    density=lambda x, a, b: b**a / a.gamma() * x ** (a - 1) * (-(b * x)).exp(),
    support=lambda a, b: (0, None),
    moment=lambda r, a, b: _steps(a, r) / b**r,
    below=lambda x, a, b: (b * x).apply(GAMMA_CDF, a),
    absorbs=("linear", "log"),
    tilt=_gamma_tilt,
    bump=lambda x, t, a, b: ((t / 2 - 1) * b * x / a).exp(),
    example=r"X \sim \operatorname{Gamma}(a, b), \quad \operatorname{Var}(X) = a / b^2",
)
EXPONENTIAL = Law(
    ("Exp", "Exponential", "Expo", "Expon"),
    (Parameter("rate", "positive"),),
    density=lambda x, rate: rate * (-(rate * x)).exp(),
    support=lambda rate: (0, None),
    below=lambda x, rate: 1 - (-(rate * x)).exp(),
    standard=lambda rate: (0, 1 / rate),
    special_case=lambda rate: ("Gamma", (rate.of(1), rate)),
    example=r"X \sim \operatorname{Exp}(\lambda), \quad P(X > 1) = e^{-\lambda}",
)
CHI_SQUARED = Law(
    ("\\chi^2", "ChiSq", "Chisq", "ChiSquared", "ChiSquare"),
    (Parameter("degrees of freedom", "positive"),),
    density=lambda x, k: GAMMA.density(x, k / 2, k.of(Fraction(1, 2))),
    support=lambda k: (0, None),
    special_case=lambda k: ("Gamma", (k / 2, k.of(Fraction(1, 2)))),
    example=r"X \sim \chi^2_k, \quad \operatorname{Var}(X) = 2 k",
)
BETA = Law(
    ("Beta", "Bet", "Be"),
    (Parameter("shape", "positive"), Parameter("shape", "positive")),
    density=lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1) / a.apply(BETA_FUNCTION, b),
    support=lambda a, b: (0, 1),
    moment=lambda r, a, b: _steps(a, r) / _steps(a + b, r),
    below=lambda x, a, b: x.apply(BETA_CDF, a, b),
    absorbs=("log", "log_rest"),
    tilt=_beta_tilt,
    bump=lambda x, t, a, b: bent(x, t),
    example=r"X \sim \operatorname{Beta}(a, b), \quad \mathbb{E}[X] = \frac{a}{a + b}",
)
UNIFORM = Law(
    ("U", "Unif", "Uniform", "Uni"),
    (Parameter("lower end"), Parameter("upper end", "above first")),
    density=lambda x, a, b: 1 / (b - a),
    support=lambda a, b: (a, b),
    moment=lambda r, a, b: reduce(add, (a**k * b ** (r - k) for k in range(r + 1))) / (r + 1),
    below=lambda x, a, b: (x - a) / (b - a),
    transform=lambda t, a, b: t.has_sign(0).choose(
        1, ((t * b).exp() - (t * a).exp()) / (t * (b - a))
    ),
    bump=lambda x, t, a, b: bent((x - a) / (b - a), t),
    standard=lambda a, b: ((a + b) / 2, b - a),
    symmetric=True,
    example=r"X \sim U(a, b), \quad \operatorname{Var}(X) = (b - a)^2 / 12",
)
STUDENT = Law(
    ("t", "Student", "StudentT", "St"),
    (Parameter("degrees of freedom", "positive"),),
    density=lambda x, k: (
        (1 + x * x / k) ** (-(k + 1) / 2)
        / (k.sqrt() * (k / 2).apply(BETA_FUNCTION, Fraction(1, 2)))
    ),
    moment=_student_moment,
    below=_student_below,
    bump=lambda x, t, k: (x - t).has_sign(1),
    example=r"X \sim t_5, \quad \operatorname{Var}(X) = 5 / 3",
)
LAPLACE = Law(
    ("Laplace", "Lap"),
    (Parameter("location"), Parameter("scale", "positive")),
    density=lambda x, centre, b: (-abs(x - centre) / b).exp() / (2 * b),
    moment=lambda r, centre, b: _moved(r, centre, b, [factorial(k) for k in range(0, r + 1, 2)]),
    below=_laplace_below,
    bump=lambda x, t, centre, b: (x - centre - t * b).has_sign(1),
    transform=lambda t, centre, b: ((t * centre).exp() / (1 - (t * b) ** 2)).where(
        (1 - (t * b) ** 2).has_sign(1)
    ),
    standard=lambda centre, b: (centre, b),
    symmetric=True,
    example=r"X \sim \operatorname{Laplace}(m, b), \quad \operatorname{Var}(X) = 2 b^2",
)
BINOMIAL = Law(
    ("Bin", "Binomial", "Binom", "B", "Bi"),
    (Parameter("trials", "count"), Parameter("probability", "probability")),
    density=lambda x, n, p: n.apply(elementwise.binomial, x) * p**x * (1 - p) ** (n - x),
    support=lambda n, p: (0, n),
    whole=True,
    moment=lambda r, n, p: _from_falling(r, [_steps(n, k, -1) * p**k for k in range(1, r + 1)]),
    below=lambda x, n, p: (1 - p).apply(BETA_CDF, n - x, x + 1),
    absorbs=("linear",),
    tilt=_binomial_tilt,
    bump=lambda x, t, n, p: bent(x / n, t),
    example=r"X \sim \operatorname{Bin}(n, p), \quad \operatorname{Var}(X) = n p (1 - p)",
)
BERNOULLI = Law(
    ("Bern", "Bernoulli", "Ber"),
    (Parameter("probability", "probability"),),
    density=lambda x, p: p**x * (1 - p) ** (1 - x),
    support=lambda p: (0, 1),
    whole=True,
    moment=lambda r, p: p,
    below=lambda x, p: 1 - p,
    special_case=lambda p: ("Bin", (p.of(1), p)),
    example=r"X \sim \operatorname{Bern}(p), \quad \mathbb{E}[X^3] = p",
)
POISSON = Law(
    ("Poisson", "Pois", "Poiss", "Poi", "Po"),
    (Parameter("rate", "positive"),),
    density=lambda x, rate: rate**x * (-rate).exp() / (x + 1).gamma(),
    support=lambda rate: (0, None),
    whole=True,
    moment=lambda r, rate: _from_falling(r, [rate**k for k in range(1, r + 1)]),
    below=lambda x, rate: 1 - rate.apply(GAMMA_CDF, x + 1),
    absorbs=("linear",),
    tilt=_poisson_tilt,
    bump=lambda x, t, rate: ((t / 2 - 1) * x / (rate + 1)).exp(),
    example=r"X \sim \operatorname{Poisson}(\lambda), \quad \operatorname{Var}(X) = \lambda",
)
CATEGORICAL = Law(
    ("Cat", "Categorical"),
    (Parameter("probabilities", "simplex", vector=True),),
    density=lambda x, weights: _pick(weights, x),
    support=lambda weights: (1, _count(weights)),
    whole=True,
    moment=lambda r, weights: _category_sum(weights, power=r),
    below=lambda x, weights: _category_sum(weights, last=x),
    bump=lambda x, t, weights: bent(1 / x, t),
    example=r"Z \sim \operatorname{Cat}(w), \quad P(Z = 1) = w_1",
)
MULTINOMIAL = Law(
    ("Mult", "Multinomial", "Multi", "Multinom"),
    (Parameter("trials", "count"), Parameter("probabilities", "simplex", vector=True)),
    density=lambda x, n, weights: (
        (n + 1).gamma() * product_of_entries(weights**x / (x + 1).gamma())
    ),
    support=lambda n, weights: (0, n),
    whole=True,
    of_arrays=True,
    mixed_moment=_counts_moment,
    total=lambda n, weights: n,
    entry=lambda at, n, weights: ("Bin", (n, _pick(weights, at))),
    bump=lambda x, t, n, weights: bent(_pick(x, x.of(1)) / n, t),
    example=r"x \sim \operatorname{Mult}(n, w), \quad \mathbb{E}[x] = n w",
)
DIRICHLET = Law(
    ("Dir", "Dirichlet"),
    (Parameter("concentrations", "positive", vector=True),),
    density=lambda x, alpha: (
        _sum(alpha).gamma() * product_of_entries(x ** (alpha - 1) / alpha.gamma())
    ),
    support=lambda alpha: (0, 1),
    of_arrays=True,
    mixed_moment=_urn_moment,
    total=lambda alpha: 1,
    entry=lambda at, alpha: ("Beta", (_pick(alpha, at), _sum(alpha) - _pick(alpha, at))),
    bump=lambda x, t, alpha: bent(_pick(x, x.of(1)), t),
    example=r"w \sim \operatorname{Dir}(\alpha), \quad E[w_1] = \alpha_1 / \sum_k \alpha_k",
)

LAWS = {
    name: law for law in list(vars().values()) if isinstance(law, Law) for name in law.spellings
}
