struct Light : IDifferentiable
{
    float2 at;
    float power;
    int id;

    [Differentiable] [mutating]
    void dim(float by)
    {
        power *= by;
    }
}

[Differentiable]
void move(inout Light light, out float old)
{
    old = light.at.x;
    light.at.x += 2 * light.power;
}

[Differentiable]
float lit(Light light)
{
    float old;
    move(light, old);
    light.dim(0.5);
    return dot(light.at, light.at) * light.power + old;
}
