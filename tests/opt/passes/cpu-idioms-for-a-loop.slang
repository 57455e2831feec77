// The load needs the uniform counter, so on a CPU a disguised one ends the loop.
StructuredBuffer<float> steps;
RWStructuredBuffer<float> data;

[numthreads(64, 1, 1)]
void main(uint t: SV_DispatchThreadID)
{
    float x = 0;
    for (uint i = 0; i < 1000; i++)
        x += steps[i];
    data[t] = x;
}

/* Pass: CPU idioms
Before {
  %0: u32 = lane_count
  %1: bool = le 16u, %0
  if %1 {
    %2: structured_buffer<f32, dim1> = load @steps
    %3: &uniform [f32; 0] = contents %2
    %4: u32, %5: f32 = loop 0u, 0.0 (%6: u32, %7: f32) {
      %8: u32 = add %6, 1u
      %9: bool = lt %8, 1000u
      %10: &uniform f32 = access %3, %6
      %11: f32 = load %10
      %12: f32 = add %7, %11
      yield %9, %8, %12
    }
    %13: structured_buffer<f32, rw, dim1> = load @data
    %14: &storage [f32; 0] = contents %13
    %15: u32 = dispatch_thread_id 0u
    %16: &storage f32 = access %14, %15
    store %16, %5
  } else {
    %17: u32 = group_index
    %18: bool = lt %17, 16u
    %19: u32 = rem %17, 8u
    %20: u32 = sub %17, %19
    %21: u32 = mul %20, 4u
    %22: u32 = add %21, %19
    if %18 {
      %23: structured_buffer<f32, dim1> = load @steps
      %24: &uniform [f32; 0] = contents %23
      %25: u32, %26: f32, %27: f32, %28: f32, %29: f32 = loop 0u, 0.0, 0.0, 0.0, 0.0 (%30: u32, %31: f32, %32: f32, %33: f32, %34: f32) {
        %35: u32 = add %30, 1u
        %36: bool = lt %35, 1000u
        %37: &uniform f32 = access %24, %30
        %38: f32 = load %37
        %39: f32 = add %31, %38
        %40: f32 = add %32, %38
        %41: f32 = add %33, %38
        %42: f32 = add %34, %38
        yield %36, %35, %39, %40, %41, %42
      }
      %43: structured_buffer<f32, rw, dim1> = load @data
      %44: &storage [f32; 0] = contents %43
      %45: u32 = group_id 0u
      %46: u32 = mul %45, 64u
      %47: u32 = add %46, %22
      %48: &storage f32 = access %44, %47
      store %48, %26
      %49: u32 = add %47, 8u
      %50: &storage f32 = access %44, %49
      store %50, %27
      %51: u32 = add %47, 16u
      %52: &storage f32 = access %44, %51
      store %52, %28
      %53: u32 = add %47, 24u
      %54: &storage f32 = access %44, %53
      store %54, %29
    }
  }
}
After {
  %0: u32 = lane_count
  %1: bool = le 16u, %0
  if %1 {
    %2: structured_buffer<f32, dim1> = load @steps
    %3: &uniform [f32; 0] = contents %2
    %4: u32, %5: f32 = loop 0u, 0.0 (%6: u32, %7: f32) {
      %8: u32 = add %6, 1u
      %9: bool = lt %8, 1000u
      %10: &uniform f32 = access %3, %6
      %11: f32 = load %10
      %12: f32 = add %7, %11
      yield %9, %8, %12
    }
    %13: structured_buffer<f32, rw, dim1> = load @data
    %14: &storage [f32; 0] = contents %13
    %15: u32 = dispatch_thread_id 0u
    %16: &storage f32 = access %14, %15
    store %16, %5
  } else {
    %17: u32 = group_index
    %18: bool = lt %17, 16u
    %19: u32 = rem %17, 8u
    %20: u32 = sub %17, %19
    %21: u32 = mul %20, 4u
    %22: u32 = add %21, %19
    if %18 {
      %23: u32 = lane_index
      %24: bool = le %0, %23
      %25: u32 = select %24, 1u, 0u
      %26: structured_buffer<f32, dim1> = load @steps
      %27: &uniform [f32; 0] = contents %26
      %28: u32, %29: f32, %30: f32, %31: f32, %32: f32, %33: u32 = loop 0u, 0.0, 0.0, 0.0, 0.0, %25 (%34: u32, %35: f32, %36: f32, %37: f32, %38: f32, %39: u32) {
        %40: u32 = add %39, 1u
        %41: bool = lt %40, 1000u
        %42: u32 = add %34, 1u
        %43: &uniform f32 = access %27, %34
        %44: f32 = load %43
        %45: f32 = add %35, %44
        %46: f32 = add %36, %44
        %47: f32 = add %37, %44
        %48: f32 = add %38, %44
        yield %41, %42, %45, %46, %47, %48, %40
      }
      %49: structured_buffer<f32, rw, dim1> = load @data
      %50: &storage [f32; 0] = contents %49
      %51: u32 = group_id 0u
      %52: u32 = mul %51, 64u
      %53: u32 = add %52, %22
      %54: &storage f32 = access %50, %53
      store %54, %29
      %55: u32 = add %53, 8u
      %56: &storage f32 = access %50, %55
      store %56, %30
      %57: u32 = add %53, 16u
      %58: &storage f32 = access %50, %57
      store %58, %31
      %59: u32 = add %53, 24u
      %60: &storage f32 = access %50, %59
      store %60, %32
    }
  }
}
*/
