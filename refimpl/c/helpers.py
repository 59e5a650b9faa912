"""The C functions that evaluators share. A program gets those that it calls."""

# Each comes after those that it calls.
HELPERS = {
    "level_of": """
/* Which of `count` levels a value is; -1 if it is missing or none of them. */
static int level_of(real value, int count)
{
    int level = fabs(value) < FARTHEST ? (int)value : -1;
    return level >= 0 && level < count && (real)level == value ? level : -1;
}""",
    "within": """
/* The nearest number from -most to most. */
static real within(real value, real most)
{
    return fabs(value) <= most ? value : value < 0 ? -most : most;
}""",
    "standardised": """
/* Standard deviations from the mean, where a missing value is at the mean. */
static real standardised(real value, real mean, real factor)
{
    return isnan(value) ? 0 : within((value - mean) * factor, FARTHEST);
}""",
    "indicator": """
/* 1 at the level and 0 at any other; if the value is missing, the level's share in training. */
static real indicator(real value, int count, int level, real share)
{
    int found = level_of(value, count);
    return found < 0 ? share : (real)(found == level);
}""",
    "normalise": """
/* Scale to a sum of 1. */
static void normalise(real *p, int count)
{
    real total = 0;
    for (int k = 0; k < count; k++) total += p[k];
    real scale = 1 / total;
    for (int k = 0; k < count; k++) p[k] *= scale;
}""",
    "softmax": """
/* From scores to probabilities, in place. */
static void softmax(real *p, int count)
{
    real top = p[0];
    for (int k = 1; k < count; k++) if (p[k] > top) top = p[k];
    for (int k = 0; k < count; k++) p[k] = p[k] == top ? 1 : exp(p[k] - top);
    normalise(p, count);
}""",
    "log_add": """
/* ln(exp(a) + exp(b)) */
static real log_add(real a, real b)
{
    real high = a > b ? a : b, low = a > b ? b : a;
    return isinf(low) ? high : high + log1p(exp(low - high));
}""",
    "next_states": """
/* Step to the next joint state of the unknown among some variables; 0 once all have been seen. */
static int next_states(const short *variables, int count, const short *states, const char *known,
                       int *state)
{
    for (int i = 0; i < count; i++) {
        int v = variables[i];
        if (known[v]) continue;
        if (++state[v] < states[v]) return 1;
        state[v] = 0;
    }
    return 0;
}""",
    "cell_of": """
/* Where the present joint state of some variables is, in a table with an axis for each. */
static int cell_of(const short *variables, int count, const short *states, const int *state)
{
    int cell = 0;
    for (int i = 0; i < count; i++) cell = cell * states[variables[i]] + state[variables[i]];
    return cell;
}""",
}
