"""Words that say nothing of a page's subject. The lists are short: longer ones drop words such as "computer"."""

_ENGLISH = """
a about above after again against all also am an and any are aren't as at be because been before being below between
both but by can can't cannot could couldn't did didn't do does doesn't doing don't during each few for from further had
hadn't has hasn't have haven't having he her here hers herself him himself his how however i i'd i'll i'm i've if in
into is isn't it it's its itself just let's may me might more most must my myself no nor not of on once only or other
our ours ourselves own same shall she should shouldn't so some such than that that's the their theirs them themselves
then there there's these they they're this those through thus to too under until upon us very was wasn't we we'll
we're we've were weren't what when where whether which while who whom whose why will with within without won't would
wouldn't you you'd you'll you're you've your yours yourself
"""
_CHINESE = """
的 地 得 了 着 过 是 在 和 与 及 或 而 且 但 并 也 都 就 还 又 才 很 更 最 不 有 为 以 于 对 从 向 把 被 让 给 由 将 到
之 其 此 该 这 那 哪 个 些 等 中 上 下 会 要 能 可 所 则 即 如 若 吗 呢 吧 啊 呀 么 我 你 您 他 她 它 来 去
我们 你们 他们 她们 它们 自己 这个 那个 这些 那些 这样 那样 这里 那里 这种 一个 一些 一种 什么 怎么 如何 为什么
以及 或者 而且 并且 但是 然而 因为 所以 因此 如果 虽然 那么 然后 为了 由于 关于 对于 可以 已经 没有 不是 就是 还是 其中
"""
STOP_WORDS = frozenset((_ENGLISH + _CHINESE).split())
