"""The results that the labs show, by the numbers that they cite. In Markdown, with LaTeX between `$`."""

NOTATION = (
    r"$y = X\beta + e$ has $n$ rows and an intercept; $r$ is the rank of $X$, and $C = (X'X)^{-1}$. The"
    r" errors have mean 0 and covariance $\sigma^2I$. In the *normal model* they are also normal."
)

STATEMENTS = {
    1: (
        "Least squares",
        r"$\hat\beta$ minimises $Q(\beta) = \|y - X\beta\|^2$ and solves $X'X\beta = X'y$. It is unique"
        r" exactly when $X$ has full column rank. Any $\beta$ has $Q(\beta) = Q(\hat\beta) +"
        r" (\hat\beta-\beta)'X'X(\hat\beta-\beta)$.",
    ),
    2: (
        "Fitted equation",
        r"The fitted value of a row is $\hat y = \hat\beta_0 + \hat\beta_1x_1 + \dots + \hat\beta_px_p$.",
    ),
    3: (
        "Projection",
        r"$\hat y = Hy$, where $H = XCX'$ is symmetric and idempotent and has trace $r$. The residuals $\hat"
        r" e = (I - H)y$ are orthogonal to each column of $X$, with mean 0 and covariance $\sigma^2(I - H)$.",
    ),
    4: (
        "Centred model",
        "Subtracting each covariate's mean keeps the slopes and makes $X'X$ block diagonal. The intercept"
        r" becomes $\hat\alpha = \bar y = \hat\beta_0 + \sum\hat\beta_j\bar x_j$, with variance"
        r" $\sigma^2/n$, and is uncorrelated with the slopes (independent of them in the normal model).",
    ),
    5: (
        "Standardized model",
        r"With $z_{ij} = (x_{ij} - \bar x_j)/s_j$ and $s_j^2 = \sum_i(x_{ij} - \bar x_j)^2$, each column has"
        r" unit length and sum 0, and $Z'Z$ is the covariates' correlation matrix. The intercept is $\bar y$"
        r" and slope $j$ is $s_j\hat\beta_j$. Z-scores differ by the factor $\sqrt{n-1}$.",
    ),
    6: (
        "Unbiased and consistent",
        r"$E(\hat\beta) = \beta$ and $\operatorname{Cov}(\hat\beta) = \sigma^2C$. As $n$ grows and $C$"
        r" shrinks to zero, $\hat\beta \to \beta$.",
    ),
    7: (
        "Linear functions",
        r"$c'\hat\beta$ is unbiased for $c'\beta$, with variance $\sigma^2c'Cc$. Without full rank,"
        r" $c'\beta$ is *estimable* (some $a'y$ is unbiased for it) exactly when $c$ lies in the row space"
        " of $X$.",
    ),
    8: (
        "Gauss–Markov",
        r"No other linear unbiased estimator of $c'\beta$ has a variance as small as that of $c'\hat\beta$."
        r" If $A'X = I$, then $\operatorname{Cov}(A'y) - \operatorname{Cov}(\hat\beta) = \sigma^2A'(I-H)A$"
        " is positive semidefinite.",
    ),
    9: (
        "Maximum likelihood",
        r"In the normal model $\hat\beta$ maximises $\ell = -\tfrac n2\log(2\pi\sigma^2) -"
        r" Q(\beta)/(2\sigma^2)$, and $\hat\beta \sim N(\beta, \sigma^2C)$.",
    ),
    10: (
        "Sufficiency",
        "In the normal model, given $X$, the statistics $y'y$ and $X'y$ are complete and sufficient, and"
        r" $\mathrm{RSS} = y'y - (X'y)'C(X'y)$. So $c'\hat\beta$ and $\hat\sigma^2$ have the least variance"
        " of all unbiased estimators.",
    ),
    11: (
        "Error variance",
        r"With $\mathrm{RSS} = \hat e'\hat e$, the estimate $\hat\sigma^2 = \mathrm{RSS}/(n-r)$ is unbiased."
        r" The likeliest value, $\mathrm{RSS}/n$, is too small on average.",
    ),
    12: (
        "Distribution of RSS",
        r"In the normal model $\mathrm{RSS}/\sigma^2 \sim \chi^2_{n-r}$, independently of $\hat\beta$. The t"
        " and F tests and their intervals follow from this.",
    ),
    13: (
        "Two decompositions",
        r"Always $y'y = \hat y'\hat y + \hat e'\hat e$. With an intercept also"
        r" $\mathrm{TSS} = \mathrm{ESS} + \mathrm{RSS}$, where $\mathrm{TSS} = \sum(y_i - \bar y)^2$ and"
        r" $\mathrm{ESS} = \sum(\hat y_i - \bar y)^2$.",
    ),
    14: (
        "R² and multiple correlation",
        r"$R^2 = \mathrm{ESS}/\mathrm{TSS}$, and its root is the correlation of $y$ and $\hat y$. Without an"
        r" intercept the uncentred $\hat y'\hat y/y'y$ takes its place.",
    ),
    15: (
        "R² cannot choose a model",
        r"$R^2$ never falls when a covariate is added. Adjusted, it compares unbiased variances:"
        r" $1 - \hat\sigma^2/(\mathrm{TSS}/(n-1))$.",
    ),
    16: (
        "AIC and BIC",
        r"$\mathrm{AIC} = -2\ell + 2k$ and $\mathrm{BIC} = -2\ell + k\log n$, with $k = r + 1$. AIC aims at"
        " the best predictions and BIC at the true model. Both compare only fits to the same rows and"
        " response.",
    ),
    17: (
        "Conditional mean",
        r"Of all functions $g$, $E(Y \mid X)$ has the least $E(Y - g(X))^2$. Linear regression allows only"
        r" $g(X) = X'\beta$.",
    ),
    18: (
        "Best linear predictor",
        r"The best line is $\beta^* = E(XX')^{-1}E(XY)$. Its error $\varepsilon = Y - X'\beta^*$ has"
        r" $E(X\varepsilon) = 0$, even where a curved truth makes $E(\varepsilon \mid X) \ne 0$.",
    ),
    19: (
        "Leverage",
        "$h_i = H_{ii}$ says how much $y_i$ moves its own fitted value, and how far the covariates of row"
        " $i$ lie from the other rows'.",
    ),
    20: (
        "Standardized residual",
        r"A large $r_i = \hat e_i/(\hat\sigma\sqrt{1-h_i})$ marks an *outlier*. The studentized"
        r" $t_i = r_i\sqrt{(n-r-1)/(n-r-r_i^2)}$ leaves row $i$ out of $\hat\sigma$.",
    ),
    21: (
        "Cook's distance",
        "A large $D_i = r_i^2h_i/(r(1-h_i))$ marks an *influential* row, which moves the coefficients. That"
        " takes both a residual and leverage.",
    ),
    22: (
        "The four plots",
        r"In a sound fit the residuals form an even band against $\hat y$ (no curve), $\sqrt{|r_i|}$ stays"
        " level (equal variance), the Q-Q plot of $r_i$ is straight (normal errors), and no row of $r_i$"
        " against $h_i$ lies beyond Cook's contours (no influence).",
    ),
    23: (
        "Near collinearity",
        r"$\operatorname{Var}(\hat\beta_j) = \sigma^2/\mathrm{RSS}_j$, where $\mathrm{RSS}_j$ is left when"
        " $x_j$ is regressed on the other covariates. Only those in a near dependency have inflated"
        " variances.",
    ),
    24: (
        "Variance inflation",
        r"That regression gives $\mathrm{VIF}_j = 1/(1 - R_j^2)$, which is entry $(j, j)$ of the inverse"
        " correlation matrix. A term of several columns has Fox and Monette's generalized VIF.",
    ),
    25: (
        "Design effect",
        r"If errors in a group have correlation $\rho$, an estimate $a'y$ has $D = 1 - \rho +"
        r" \rho\sum_g(\sum_{i\in g}a_i)^2/a'a$ times its classical variance. If $x$ is constant in groups of"
        r" $m$ rows, $D = 1 + (m-1)\rho$.",
    ),
    26: (
        "Within and between",
        r"The slope through all rows is $w\hat\beta_{\text{within}} + (1-w)\hat\beta_{\text{between}}$,"
        r" where $w$ is the share of $\sum(x_i - \bar x)^2$ that lies within the groups.",
    ),
    27: (
        "Spurious regression",
        r"For two independent random walks, $\hat\beta$ does not settle on 0 and $t$ grows like $\sqrt n$"
        " (Phillips, 1986). Their changes are independent, so a regression on those has the usual laws.",
    ),
    28: (
        "Left-out covariate",
        r"If $y = \alpha + \beta x + \gamma z + e$, the slope on $x$ alone has mean $\beta + \gamma\delta$,"
        r" where $\delta$ is the slope of $z$ on $x$. Which of the two is the effect of $x$ depends on what"
        " causes what.",
    ),
}
