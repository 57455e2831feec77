struct Row
{
    float values[];
    __init(float x) { values = {x, 1}; } //! error has no size
    [mutating] void fill(float given[2]) { values = given; } //! error has no size
}
void computeMain() {}
