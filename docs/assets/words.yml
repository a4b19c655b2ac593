# What the site says outside its lessons and Material's own menus. Scripts fill in `{name}`.
en:
  permalink: Permanent link
  not_found:
    title: Page not found
    text: There is no page at this address.
    home: Go to the home page
  search:
    name: Search
    close: Close
    found: "Results: {count}"
    near: Nothing matches all of it. These come closest.
    none: Nothing was found.
    failed: The search could not be loaded. Check your connection and type again.
  fit:
    help: Drag a point, or tab to it and use the arrow keys.
    point: "Point {number}: time {time}, value {value}"
    solution: Solution
    residuals: Residuals
    cost: Sum of squares
    unique: The columns are independent, so one line fits best. Its intercept is {intercept} and its slope is {slope}.
    dependent: All the times are equal, so the columns are dependent and AᵀA has no inverse. Every line through the mean fits equally well. The solid one is the shortest solution.
    stack: Make all times equal
    reset: Start again
zh:
  permalink: 永久链接
  not_found:
    title: 找不到页面
    text: 这个地址没有对应的页面。
    home: 返回首页
  search:
    name: 搜索
    close: 关闭
    found: 找到 {count} 个结果
    near: 没有完全匹配的结果，以下是最接近的。
    none: 没有找到结果。
    failed: 搜索未能加载，请检查网络后重新输入。
  fit:
    help: 拖动数据点，或用 Tab 键选中后按方向键移动。
    point: 第 {number} 个点：时刻 {time}，测量值 {value}
    solution: 解
    residuals: 残差
    cost: 残差平方和
    unique: 两列线性无关，最优直线只有一条：截距为 {intercept}，斜率为 {slope}。
    dependent: 各点的时刻相同，两列线性相关，AᵀA 不可逆。过均值点的直线都拟合得一样好，实线对应长度最短的解。
    stack: 让各点时刻相同
    reset: 重置
ko:
  permalink: 고유 링크
  not_found:
    title: 페이지를 찾을 수 없습니다
    text: 이 주소에는 페이지가 없습니다.
    home: 홈으로 가기
  search:
    name: 검색
    close: 닫기
    found: 검색 결과 {count}개
    near: 정확히 일치하는 결과가 없어 가장 가까운 결과를 보여 줍니다.
    none: 검색 결과가 없습니다.
    failed: 검색 기능을 불러오지 못했습니다. 연결을 확인하고 다시 입력하세요.
  fit:
    help: 점을 끌거나, Tab 키로 고른 뒤 방향키로 움직여 보세요.
    point: "점 {number}: 시각 {time}, 측정값 {value}"
    solution: 해
    residuals: 잔차
    cost: 잔차 제곱합
    unique: 두 열이 일차독립이므로 가장 잘 맞는 직선은 하나뿐입니다. 절편은 {intercept}, 기울기는 {slope}입니다.
    dependent: 시각이 모두 같아 두 열이 일차종속이고 AᵀA의 역행렬이 없습니다. 평균을 지나는 직선은 모두 똑같이 잘 맞으며, 실선은 그중 길이가 가장 짧은 해입니다.
    stack: 시각을 모두 같게
    reset: 처음으로
