CREATE TABLE depts (
  id {{id}},
  parent_id BIGINT,
  name {{text 64}} NOT NULL,
  sort INT NOT NULL,
  enabled BOOLEAN NOT NULL,
  created_at {{time}} NOT NULL,
  updated_at {{time}} NOT NULL,
  FOREIGN KEY (parent_id) REFERENCES depts (id)
) {{table}};
CREATE UNIQUE INDEX depts_name ON depts (parent_id, name);
INSERT INTO depts (id, name, sort, enabled, created_at, updated_at) VALUES (1, 'Head office', 0, TRUE, {{now}}, {{now}});

CREATE TABLE users (
  id {{id}},
  username {{exact 64}} NOT NULL UNIQUE,
  nickname {{text 64}} NOT NULL,
  password_hash {{exact 255}} NOT NULL,
  dept_id BIGINT NOT NULL,
  phone {{exact 20}} UNIQUE,
  email {{text 254}} NOT NULL,
  service BOOLEAN NOT NULL,
  enabled BOOLEAN NOT NULL,
  avatar_at {{time}},
  unlocked_at {{time}},
  created_at {{time}} NOT NULL,
  updated_at {{time}} NOT NULL,
  FOREIGN KEY (dept_id) REFERENCES depts (id)
) {{table}};
CREATE INDEX users_dept ON users (dept_id);

CREATE TABLE avatars (
  user_id BIGINT NOT NULL PRIMARY KEY,
  png {{blob}} NOT NULL,
  FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE
) {{table}};

CREATE TABLE posts (
  id {{id}},
  name {{text 64}} NOT NULL UNIQUE,
  sort INT NOT NULL,
  enabled BOOLEAN NOT NULL,
  created_at {{time}} NOT NULL,
  updated_at {{time}} NOT NULL
) {{table}};

CREATE TABLE user_posts (
  user_id BIGINT NOT NULL,
  post_id BIGINT NOT NULL,
  PRIMARY KEY (user_id, post_id),
  FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE,
  FOREIGN KEY (post_id) REFERENCES posts (id)
) {{table}};
CREATE INDEX user_posts_post ON user_posts (post_id);

CREATE TABLE roles (
  id {{id}},
  name {{text 64}} NOT NULL UNIQUE,
  description {{text 255}} NOT NULL,
  level INT NOT NULL,
  permissions {{longtext}} NOT NULL,
  data_scope {{exact 16}} NOT NULL,
  dept_ids {{longtext}} NOT NULL,
  enabled BOOLEAN NOT NULL,
  created_at {{time}} NOT NULL,
  updated_at {{time}} NOT NULL
) {{table}};
INSERT INTO roles (id, name, description, level, permissions, data_scope, dept_ids, enabled, created_at, updated_at) VALUES
  (1, 'Administrator', 'Every permission, in every department.', 1, '[]', 'all', '[]', TRUE, {{now}}, {{now}}),
  (2, 'Fleet operator', 'Runs vehicles, fleets, commands and alarms in their department and below.', 3,
    '["alarm:edit","alarm:list","command:add","command:list","fence:add","fence:del","fence:edit","fence:list","fleet:add","fleet:del","fleet:edit","fleet:list","rule:add","rule:del","rule:edit","rule:list","vehicle:add","vehicle:del","vehicle:edit","vehicle:list"]',
    'deptAndBelow', '[]', TRUE, {{now}}, {{now}}),
  (3, 'Read-only', 'Sees vehicles, fleets, commands and alarms in their department and below.', 5,
    '["alarm:list","command:list","fence:list","fleet:list","rule:list","vehicle:list"]',
    'deptAndBelow', '[]', TRUE, {{now}}, {{now}});

CREATE TABLE user_roles (
  user_id BIGINT NOT NULL,
  role_id BIGINT NOT NULL,
  PRIMARY KEY (user_id, role_id),
  FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE,
  FOREIGN KEY (role_id) REFERENCES roles (id)
) {{table}};
CREATE INDEX user_roles_role ON user_roles (role_id);

CREATE TABLE logins (
  id {{exact 32}} NOT NULL PRIMARY KEY,
  user_id BIGINT NOT NULL,
  address {{text 45}} NOT NULL,
  browser {{text 100}} NOT NULL,
  created_at {{time}} NOT NULL,
  last_seen_at {{time}} NOT NULL,
  expires_at {{time}} NOT NULL,
  ended {{exact 32}} NOT NULL
) {{table}};
CREATE INDEX logins_user ON logins (user_id);
CREATE INDEX logins_seen ON logins (last_seen_at);

CREATE TABLE code_requests (
  id {{id}},
  created_at {{time}} NOT NULL,
  channel {{exact 8}} NOT NULL,
  recipient {{exact 254}} NOT NULL,
  purpose {{exact 16}} NOT NULL,
  network {{exact 49}} NOT NULL,
  sent BOOLEAN NOT NULL,
  tries INT NOT NULL,
  used BOOLEAN NOT NULL
) {{table}};
CREATE INDEX code_requests_recipient ON code_requests (recipient, created_at);
CREATE INDEX code_requests_network ON code_requests (network, created_at);
CREATE INDEX code_requests_created ON code_requests (created_at);

CREATE TABLE tokens (
  id {{id}},
  user_id BIGINT NOT NULL,
  name {{text 64}} NOT NULL,
  hash {{exact 64}} NOT NULL UNIQUE,
  permissions {{longtext}} NOT NULL,
  dept_id BIGINT,
  issuer_id BIGINT,
  created_at {{time}} NOT NULL,
  expires_at {{time}},
  last_used_at {{time}},
  FOREIGN KEY (issuer_id) REFERENCES tokens (id) ON DELETE CASCADE,
  FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE
) {{table}};
CREATE INDEX tokens_user ON tokens (user_id);
CREATE INDEX tokens_issuer ON tokens (issuer_id);

CREATE TABLE menus (
  id {{id}},
  parent_id BIGINT,
  title {{text 64}} NOT NULL,
  title_zh {{text 64}} NOT NULL,
  path {{exact 255}} NOT NULL,
  icon {{exact 64}} NOT NULL,
  permission {{exact 64}} NOT NULL,
  sort INT NOT NULL,
  enabled BOOLEAN NOT NULL,
  FOREIGN KEY (parent_id) REFERENCES menus (id)
) {{table}};
INSERT INTO menus (id, parent_id, title, title_zh, path, icon, permission, sort, enabled) VALUES
  (1, NULL, 'Big screen', '数据大屏', '/screen', 'DataBoard', 'vehicle:list', 10, TRUE),
  (2, NULL, 'Fleet', '车辆运营', '', 'Van', '', 20, TRUE),
  (3, NULL, 'Alarms', '告警', '', 'Bell', '', 30, TRUE),
  (4, NULL, 'System', '系统管理', '', 'Setting', '', 40, TRUE),
  (5, NULL, 'Monitor', '系统监控', '', 'Monitor', '', 50, TRUE),
  (6, NULL, 'API reference', '接口文档', '/api-reference', 'Reading', '', 60, TRUE),
  (20, 2, 'Live map', '实时地图', '/fleet/map', 'MapLocation', 'vehicle:list', 10, TRUE),
  (21, 2, 'Vehicles', '车辆', '/fleet/vehicles', 'Van', 'vehicle:list', 20, TRUE),
  (22, 2, 'Fleets', '车队', '/fleet/fleets', 'Collection', 'fleet:list', 30, TRUE),
  (23, 2, 'Commands', '远程指令', '/fleet/commands', 'Promotion', 'command:list', 40, TRUE),
  (24, 2, 'Connections', '连接记录', '/fleet/connections', 'Connection', 'vehicle:list', 50, TRUE),
  (25, 2, 'Daily distance', '每日里程', '/fleet/distance', 'Odometer', 'vehicle:list', 60, TRUE),
  (30, 3, 'Alarm list', '告警列表', '/alarms/list', 'Warning', 'alarm:list', 10, TRUE),
  (31, 3, 'Rules', '告警规则', '/alarms/rules', 'SetUp', 'rule:list', 20, TRUE),
  (32, 3, 'Fences', '电子围栏', '/alarms/fences', 'Aim', 'fence:list', 30, TRUE),
  (40, 4, 'Users', '用户', '/system/users', 'User', 'user:list', 10, TRUE),
  (41, 4, 'Roles', '角色', '/system/roles', 'Stamp', 'role:list', 20, TRUE),
  (42, 4, 'Menus', '菜单', '/system/menus', 'Menu', 'menu:list', 30, TRUE),
  (43, 4, 'Departments', '部门', '/system/depts', 'OfficeBuilding', 'dept:list', 40, TRUE),
  (44, 4, 'Posts', '岗位', '/system/posts', 'Postcard', 'post:list', 50, TRUE),
  (45, 4, 'Dictionaries', '字典', '/system/dicts', 'Notebook', 'dict:list', 60, TRUE),
  (46, 4, 'Settings', '系统设置', '/system/settings', 'Operation', 'setting:list', 70, TRUE),
  (47, 4, 'Jobs', '定时任务', '/system/jobs', 'Timer', 'job:list', 80, TRUE),
  (48, 4, 'Files', '文件', '/system/files', 'Folder', 'file:list', 90, TRUE),
  (49, 4, 'API tokens', 'API 令牌', '/system/tokens', 'Key', 'token:list', 100, TRUE),
  (50, 5, 'Online users', '在线用户', '/monitor/online', 'Avatar', 'session:list', 10, TRUE),
  (51, 5, 'Operation log', '操作日志', '/monitor/operations', 'Document', 'log:list', 20, TRUE),
  (52, 5, 'Sign-in log', '登录日志', '/monitor/logins', 'Tickets', 'log:list', 30, TRUE),
  (53, 5, 'Error log', '异常日志', '/monitor/errors', 'CircleClose', 'error:list', 40, TRUE),
  (54, 5, 'Servers', '服务监控', '/monitor/server', 'Cpu', 'monitor:list', 50, TRUE),
  (55, 5, 'Cache', '缓存监控', '/monitor/cache', 'Coin', 'cache:list', 60, TRUE);
